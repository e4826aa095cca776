//! Calibration, against a made-up device whose true terms are known and against real output.

use std::fs;

use rafter::answer::calibrate::{calibrate, own_speeds};
use rafter::answer::{Session, search};

use super::{TRUTH, estimated, markdown, measured, predicted, run, words};
use crate::support::{assert_close, corpus, scenario};

#[test]
fn a_calibration_predicts_models_that_it_did_not_see() {
    let table = measured(TRUTH, &["smollm2-360m", "llama-3.1-8b"], &["pp512", "tg32", "tg32d2048"]);
    let calibration = run("", &table).unwrap();
    assert!(calibration.rows.iter().all(|it| it.residual.abs() < 0.03), "{calibration:?}");
    for model in ["qwen3-1.7b", "llama-3.2-3b", "olmoe-1b-7b"] {
        let [truth, ours, before] = [TRUTH, &calibration.link, ""]
            .map(|it| estimated(&format!("{it}&model={model}")).total_ms);
        assert_close(ours, truth, 0.08);
        assert!(before < 0.75 * truth);
    }
}

#[test]
fn it_travels_in_a_short_link_and_moves_the_frontier() {
    let models = ["smollm2-360m", "qwen3-0.6b", "qwen3-4b", "llama-3.1-8b", "qwen3-30b-a3b"];
    let calibration =
        run("", &measured(TRUTH, &models, &["pp64", "pp512", "tg32", "tg32d1024"])).unwrap();
    let (before, after) = (scenario(""), scenario(&calibration.link));
    assert!(calibration.link.len() < before.link().len() + 900, "{}", calibration.link);
    let loss = |scenario| search(scenario, &mut Session::default()).unwrap().best.unwrap().loss;
    assert!(loss(&after) > loss(&before));
    assert!(own_speeds(&after).unwrap().iter().filter(|it| it.residual.abs() < 0.05).count() >= 8);
    assert!(estimated(&calibration.link).evidence.unwrap().contains("yours"));
}

#[test]
fn it_fits_only_what_the_rows_determine() {
    let names = |tests: &[&str]| {
        let fitted = run("", &measured(TRUTH, &["llama-3.1-8b"], tests)).unwrap().fitted;
        fitted.into_iter().map(|it| it.name).collect::<Vec<_>>()
    };
    assert_eq!(names(&["pp512"]), ["matmul"]);
    assert_eq!(names(&["tg128"]).len(), 1);
    assert_eq!(names(&["pp512", "tg128"]).len(), 2);
}

#[test]
fn a_long_list_of_alternating_speeds_fits_both_phases() {
    let table = measured(TRUTH, &["llama-3.1-8b"], &["pp512", "tg32"]) + "\n";
    let calibration = run("", &table.repeat(150)).unwrap();
    assert!(calibration.rows.iter().all(|it| it.residual.abs() < 0.01), "{}", calibration.link);
}

#[test]
fn a_storage_type_gets_its_own_factor_when_formats_disagree() {
    let truth = "device=raspberry-pi-5&runtime.fit=matmul.q8:3&model=llama-3.2-1b";
    let row = |weights| {
        let speed = predicted(&format!("{truth}&weights={weights}"), "pp512".parse().unwrap());
        format!("llama-3.2-1b,{weights},pp512,{speed:.2}")
    };
    let table = format!("model,weights,test,t/s\n{}\n{}", row("q4_0"), row("q8_0"));
    let calibration = run("device=raspberry-pi-5", &table).unwrap();
    assert!(calibration.link.contains("runtime.fit=matmul.q8:"), "{}", calibration.link);
    assert!(calibration.rows.iter().all(|it| it.residual.abs() < 0.01));
}

#[test]
fn two_typed_speeds_are_reproduced() {
    let typed =
        "model=qwen3-1.7b&calibrate.prefill_tokens_per_s=1500&calibrate.decode_tokens_per_s=40";
    let link = calibrate(&scenario(typed), Vec::new()).unwrap().link;
    let estimate = estimated(&link);
    assert_close(estimate.prefill.rate.tokens_per_s, 1500.0, 0.01);
    assert_close(estimate.decode.rate.tokens_per_s, 40.0, 0.01);
    assert!(!link.contains("calibrate."));
    assert!(calibrate(&scenario(""), Vec::new()).unwrap_err().message.contains("llama-bench"));
    for other in ["runtime=ideal", "cameras=2"] {
        assert!(calibrate(&scenario(&format!("{typed}&{other}")), Vec::new()).is_err());
    }
}

#[test]
fn it_says_whether_the_run_is_at_the_reachable_roof() {
    let verdict = |keys| words(&run("", &measured(keys, &["llama-3.1-8b"], &["tg128"])).unwrap());
    assert!(verdict("").contains("Decode is at the reachable roof"));
    assert!(verdict(TRUTH).contains("Decode is below the reachable roof"));
    let tuned = "runtime.fit=bandwidth:0.9,unpack:1";
    assert!(verdict(tuned).contains("Decode is faster than expected"), "{}", verdict(tuned));
}

#[test]
fn a_whole_request_says_nothing_of_the_decode_roof() {
    let phases = measured(TRUTH, &["llama-3.1-8b"], &["pp512", "tg128"]);
    let verdict = |table: &str| {
        let words = words(&run("", table).unwrap());
        words[words.find("Decode is").unwrap()..words.find("of what published").unwrap()].to_owned()
    };
    let prefill = predicted(&format!("{TRUTH}&model=llama-3.1-8b"), "pp4096".parse().unwrap());
    let whole = format!("{phases}\nllama-3.1-8b,q4_k_m,pp4096+tg1,{prefill:.1}");
    assert_eq!(verdict(&whole), verdict(&phases));
}

#[test]
fn a_files_unused_tensors_do_not_hide_its_model() {
    let row = |model: &str, params: &str| {
        format!(
            "| model | params | backend | test | t/s |\n| {model} | {params} | CUDA | tg128 | 20 |"
        )
    };
    // Twenty of its layers share a cache, and the file has their projections all the same.
    assert_eq!(run("", &row("gemma4 E2B Q4_0", "4.65 B")).unwrap().rows[0].model, "Gemma-4-E2B");

    // A file with a layer for multi-token prediction has one more layer, a projection and three norms.
    let own = "model=qwen3-4b&model.vocab=100000&model.name=Mine";
    let deeper = scenario(&format!("{own}&model.layers=37")).model.params().total;
    let counted = deeper + 2.0 * 2560.0 * 2560.0 + 3.0 * 2560.0;
    assert_eq!(
        run(own, &row("qwen3 4B Q4_0", &counted.to_string())).unwrap().rows[0].model,
        "Mine"
    );
    assert!(run(own, &row("qwen3 4B Q4_0", &(counted + 3e7).to_string())).is_err());
}

#[test]
fn a_runtime_and_a_model_are_known_as_people_write_them() {
    for (runtime, model, id, weights) in [
        ("MLC LLM", "Llama 3.2 1B Instruct", "mlc", "mlc-int4"),
        (
            "TensorRT Edge-LLM",
            "meta-llama/Llama-3.2-1B-Instruct-AWQ",
            "tensorrt-edge-llm",
            "int4-awq",
        ),
        ("LM Studio", "Llama-3.2-1B-Instruct.Q8_0.gguf", "llama.cpp", "q8_0"),
    ] {
        let table = format!("Model,Runtime,Decode (tok/s)\n{model},{runtime},60");
        let calibration = run("", &table).unwrap();
        assert_eq!(scenario(&calibration.link).keys.get("runtime"), Some(id));
        let row = &calibration.rows[0];
        assert_eq!((&*row.model, &*row.weights), ("Llama-3.2-1B", weights));
    }
}

#[test]
fn a_rare_mix_is_fitted_under_its_own_name() {
    let text = "| model | size | params | backend | test | t/s |
        | llama 1B IQ3_S mix - 3.66 bpw | 619.37 MiB | 1.24 B | CUDA | tg128 | 60 |";
    assert_eq!(run("", text).unwrap().rows[0].weights, "iq3_m");
}

#[test]
fn sycl_is_fitted_on_an_intel_gpu() {
    let text =
        "| model | params | backend | test | t/s |\n| llama 1B Q4_0 | 1.24 B | SYCL | tg128 | 60 |";
    let calibration = run("device=intel-lunar-lake", text).unwrap();
    assert!(calibration.link.contains("backend=sycl") && calibration.rows[0].residual.abs() < 0.01);
}

#[test]
fn a_speed_above_the_roof_blames_the_profile() {
    let calibration = run("", &markdown("ngl", ["99", "99"]).replace("25.00", "90.00")).unwrap();
    let [warning] = &calibration.warnings[..] else { panic!("{calibration:?}") };
    assert!(
        warning.words.starts_with("line 3:") && warning.words.contains("profile is too low"),
        "{warning}"
    );
    assert!(calibration.rows.iter().all(|it| it.tokens_per_s_calibrated < it.tokens_per_s_ideal));
}

#[test]
fn unusable_rows_are_named() {
    for (column, good, bad, cause) in [
        ("ngl", "33", "20", "partial offload, with 20 of 33 layers"),
        ("ts", "1.00/0.00", "1.00/1.00", "several GPUs"),
        ("dev", "CUDA0", "CUDA0/CUDA1", "several GPUs"),
        ("ot", "none", "exps=CPU", "partial offload"),
        ("nkvo", "0.0", "1", "partial offload"),
        ("type_k", "f16", "q8_0", "different types"),
    ] {
        let calibration = run("", &markdown(column, [good, bad])).unwrap();
        assert_eq!(calibration.rows.len(), 1);
        assert!(
            calibration.warnings[0].words.contains("line 3: ")
                && calibration.warnings[0].words.contains(cause)
        );
        let message = run("", &markdown(column, [bad, bad])).unwrap_err().message;
        assert!(message.starts_with("line 2: ") && message.contains(cause), "{message}");
    }
    let good = markdown("ngl", ["99", "99"]);
    for (text, expected) in [
        (format!("  Device 0: Tesla\n  Device 1: Tesla\n{good}"), "line 4: it ran on several GPUs"),
        (good.replace("8.03 B", "9.99 B"), "with 9.99B parameters is an unknown model"),
        (good.replace("llama 8B", "rwkv6 8B"), "is an unknown model"),
        (good.replace("4.58 GiB", "9.00 GiB"), "line 2: its file is 9.66 GB"),
        (good.replace("CUDA", "CPU"), "which is not Jetson AGX Orin"),
        (good.replace("CUDA", "Kompute"), "nothing is known of speeds"),
    ] {
        let message = run("", &text).unwrap_err().message;
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn the_default_device_is_not_fitted_to_another_chips_output() {
    let logged = |keys, gpu| run(keys, &format!("Device 0: {gpu}\n{}", markdown("ngl", ["99"; 2])));
    let nano = "Orin, compute capability 8.7, VMM: yes, VRAM: 7607 MiB";
    for (gpu, said) in [("NVIDIA Quadro K620, VMM: yes", "Quadro K620"), (nano, "7.4 GiB")] {
        let problem = logged("", gpu).unwrap_err();
        assert!(problem.key.as_deref() == Some("device") && problem.message.contains(said));
    }
    assert_eq!(logged("device=jetson-orin-nano-8gb-super", nano).unwrap().rows.len(), 2);
    for agx in ["Orin, compute capability 8.7", "Orin, VMM: yes, VRAM: 62840 MiB"] {
        assert_eq!(logged("", agx).unwrap().warnings, []);
    }
    let sibling = logged("", "NVIDIA GeForce RTX 3090 Ti, VMM: yes").unwrap();
    assert!(sibling.link.contains("device=rtx-3090-ti&"), "{}", sibling.link);
}

#[test]
fn the_device_is_the_gpu_that_ran() {
    let cuda =
        "Device 0: NVIDIA GeForce RTX 3090, VMM: yes\nDevice 1: NVIDIA GeForce RTX 4080, VMM: yes";
    let vulkan = "ggml_vulkan: 0 = Intel(R) UHD Graphics (Intel) | uma: 1 | fp16: 1\n\
        ggml_vulkan: 1 = NVIDIA GeForce RTX 4080 (NVIDIA) | uma: 0 | fp16: 1";
    for (log, columns, values, device) in [
        (cuda, "sm", "none", "rtx-3090"),
        (cuda, "main_gpu | sm", "1 | none", "rtx-4080"),
        (cuda, "dev", "CUDA1", "rtx-4080"),
        (cuda, "ts", "0.00/1.00", "rtx-4080"),
        (vulkan, "ngl", "99", "rtx-4080"),
        (vulkan, "sm", "none", "rtx-4080"),
    ] {
        let link = run("", &format!("{log}\n{}", markdown(columns, [values; 2]))).unwrap().link;
        assert!(link.contains(&format!("device={device}&")), "{columns}: {link}");
    }
}

#[test]
fn an_imported_file_outranks_a_label_that_does_not_describe_it() {
    let file = "model=llama-3.1-8b&model.file=q4_k_m";
    for label in ["F16", "IQ3_XXS - 3.0625 bpw"] {
        let text = markdown("ngl", ["99"; 2]).replace("Q4_K - Medium", label);
        assert!(run("model=llama-3.1-8b", &text).is_err());
        assert_eq!(run(file, &text).unwrap().rows[0].weights, "q4_k_m");
        assert!(run(file, &text.replace("4.58", "4.20")).is_err());
    }
}

#[test]
fn a_text_model_is_not_named_as_the_vision_model_of_its_size() {
    let text = "| model | params | backend | test | t/s |\n| qwen2 1.5B Q4_0 | 1.54 B | CUDA | tg128 | 50 |";
    assert_eq!(run("", text).unwrap().rows[0].model, "Qwen2.5-1.5B");
}

#[test]
fn an_edited_models_speeds_do_not_pass_to_the_next_model() {
    let typed = scenario("model.layers=40&calibrate.decode_tokens_per_s=40");
    let link = calibrate(&typed, Vec::new()).unwrap().link;
    let next = scenario(&link).with(&rafter::scenario::model::choose("smollm2-135m")).unwrap();
    let [speed] = &own_speeds(&next).unwrap()[..] else { panic!("{link}") };
    assert!(speed.model == "Qwen2.5-0.5B (edited)" && speed.residual.abs() < 0.01, "{speed:?}");
    let count = |link: &str| own_speeds(&scenario(link)).unwrap().len();
    // Stored links name the model with its parameter count or without.
    for id in ["own-494032768", "own"] {
        assert_eq!(
            count(&format!("runtime.fit=bandwidth:0.5&runtime.measured={id}:q4_0:tg128/40")),
            1
        );
    }
}

#[test]
fn a_sweep_of_threads_is_calibrated_on_the_fastest() {
    let text = "| model | params | backend | threads | test | t/s |
        | llama 1B Q4_0 | 1.24 B | CPU | 2 | pp512 | 40.00 ± 0.10 |
        | llama 1B Q4_0 | 1.24 B | CPU | 4 | pp512 | 80.00 ± 0.10 |";
    let calibration = run("device=raspberry-pi-5", text).unwrap();
    assert_close(calibration.rows[0].tokens_per_s_calibrated, 80.0, 0.01);
    assert!(
        calibration.warnings[0].words.contains("line 2: ")
            && calibration.link.contains("weights=q4_0")
    );
}

#[test]
#[ignore = "needs RAFTER_CORPUS"]
fn real_output_is_calibrated_on() {
    let corpus = corpus();
    for (file, keys, rows, model, holds) in [
        ("new-2026-dgx-spark-depth.md", "device=dgx-spark", 10, "gpt-oss", "runtime.chunk=2048"),
        ("new-2026-pi5-depth.json", "device=raspberry-pi-5", 2, "Qwen2.5-0.5B", "backend=cpu"),
        ("new-rtx4080.csv", "", 2, "Qwen2.5-7B", "device=rtx-4080"),
        (
            "new-rtx4080.jsonl",
            "device=rtx-4080&runtime=ideal",
            2,
            "Qwen2.5-7B",
            "runtime=llama.cpp",
        ),
        ("old-2023-rtx3090ti.csv", "device=rtx-3090", 2, "2", "runtime.era=2023"),
        ("old-2024-rtx4090.md", "", 8, "3.1", "flash_attn=0"),
    ] {
        let text = fs::read_to_string(corpus.join("llama-bench").join(file)).unwrap();
        let calibration = run(keys, &text).unwrap();
        assert!(calibration.link.contains(holds), "{file}: {}", calibration.link);
        assert_eq!(calibration.rows.len(), rows, "{file}");
        for row in calibration.rows {
            assert!(row.model.contains(model) && row.residual.abs() < 0.06, "{file}: {row:?}");
        }
    }
}

#[test]
fn a_table_that_names_an_unknown_device_says_which_one_was_fitted() {
    let table = "device,model,weights,test,tokens_per_s\nAcme X9,qwen3-4b,q4_k_m,tg128,25";
    let is_said = |keys| {
        let warnings = run(keys, table).unwrap().warnings;
        warnings.iter().any(|it| it.words.contains("Acme X9") && it.words.contains("AGX Orin"))
    };
    assert!(is_said("") && !is_said("device=jetson-agx-thor"));
}
