use std::cell::RefCell;
use std::rc::Rc;

use rafter::answer::Session;
use rafter::answer::hardware::{map, worth};
use rafter::report::{Cell, Layer, Part, Reply, Report};
use rafter::views;

use super::{SMALL_SPACE, best, clicked, panel};
use crate::support::{on_reference, scenario};

fn cells(report: &Report) -> &[Cell] {
    let plots =
        report.iter().filter_map(|it| if let Part::Chart(it) = it { Some(it) } else { None });
    let mut layers = plots.flat_map(|plot| &plot.layers);
    layers
        .find_map(|it| if let Layer::Map { cells, .. } = it { Some(cells) } else { None })
        .unwrap()
}

#[test]
fn each_cell_equals_a_separate_search_on_the_device_that_it_makes() {
    for (keys, every) in [
        ("max_ms=300", 1),
        ("runtime=ideal&weights=f16", 7),
        ("device=raspberry-pi-5&max_ms=30000&map=memory&set_aside_gb=0.7", 3),
        ("device=snapdragon-x-elite-npu&runtime=ideal&weights=int8&objective=decode&max_ms=5", 7),
    ] {
        let scenario = scenario(&format!("{keys}&{SMALL_SPACE}"));
        let report = panel("map", &scenario);
        let mut losses = Vec::new();
        assert_eq!(cells(&report).len(), 40 * 40);
        for cell in cells(&report).iter().step_by(every) {
            let there = clicked(&scenario, cell.action.as_ref().unwrap());
            let loss = there.search().unwrap().best(&there.budget).map(|best| best.loss);
            let apart = cell.value.zip(loss).map_or(0.0, |(a, b)| (a - b).abs());
            if there.device.resembles(&scenario.device) {
                // It is the measured device again, whose narrower range allows no less.
                let [promised, found] = [cell.value, loss].map(|it| it.unwrap_or(f64::INFINITY));
                assert!(found <= promised + 1e-9, "{}", there.link());
            } else {
                assert!(cell.value.is_some() == loss.is_some() && apart < 1e-9, "{}", there.link());
            }
            assert!((cell.x.0..cell.x.1).contains(&there.device.bandwidth_gb_s));
            if !losses.contains(&loss) {
                losses.push(loss);
            }
        }
        assert!(losses.len() > 5, "{keys} makes a map too plain to test anything");
    }
}

#[test]
fn the_map_names_the_memory_that_its_searches_had() {
    let report = panel("map", &on_reference(&format!("device.memory_gb=1.5&{SMALL_SPACE}")));
    let alt = rafter::export::alt(&report);
    assert!(alt.contains("within 100 ms and 1.5 GB"), "{alt}");
}

#[test]
fn coarse_maps_come_first() {
    let sizes = Rc::new(RefCell::new(Vec::new()));
    let seen = Rc::clone(&sizes);
    let mut session = Session::new(move |reply| {
        if let Reply::Preview(report) = reply {
            seen.borrow_mut().push(cells(&report).len());
        }
    });
    views::panel("map", &on_reference(SMALL_SPACE), &mut session).unwrap();
    assert_eq!(*sizes.borrow(), [100, 400]);
}

#[test]
fn past_the_line_more_compute_buys_nothing() {
    let map = map(&on_reference(SMALL_SPACE), &mut |_| ()).unwrap();
    assert!(map.enough.len() > 20);
    for &(column, row) in &map.enough {
        let loss = |tflops: f64| {
            let chip = format!(
                "device.bandwidth_gb_s={}&device.fp16_tflops={tflops}",
                map.columns[column]
            );
            best(&on_reference(&format!("{SMALL_SPACE}&{chip}")))
                .map_or(f64::INFINITY, |it| it.loss)
        };
        assert!(loss(map.rows[row]) < loss(1e9) + 1e-9);
        assert!(loss(map.rows[row - 1]) > loss(1e9) + 1e-9);
    }
}

#[test]
fn decoding_is_worth_bandwidth_and_not_compute() {
    let keys = "objective=decode&max_ms=3&max_gb=1000";
    let loss = |more: &str| best(&on_reference(&format!("{keys}&{more}"))).unwrap().loss;
    let worth = worth(&on_reference(keys)).unwrap().unwrap();
    assert!(worth.bandwidth > 0.05 && worth.compute.abs() < 1e-9);
    assert!((worth.bandwidth - (loss("") - loss("device.bandwidth_gb_s=409.6"))).abs() < 1e-9);
}
