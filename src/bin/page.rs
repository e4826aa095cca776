//! The page.

fn main() {
    rafter::ui::mount();
}
