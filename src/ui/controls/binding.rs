//! A field joined to the state: what every kind of control reads and writes.

use leptos::attr::Attribute;
use leptos::prelude::*;

use crate::report::{Choice, Control, Field};
use crate::scenario::Problem;
use crate::ui::browser::unique_id;
use crate::ui::state::{PageState, use_state};
use crate::ui::widgets::{aria, unless_empty};

#[derive(Clone, Copy)]
pub struct Binding {
    pub state: PageState,
    pub field: RwSignal<Field>,
    /// The field's first problem, if it has any.
    pub problems: Memo<Vec<Problem>>,
    id: StoredValue<String>,
}

impl Binding {
    pub fn new(field: RwSignal<Field>) -> Self {
        let (state, key) = (use_state(), field.read_untracked().key.clone());
        state.place(key.clone());
        let problems = Memo::new(move |_| {
            let (problems, failures) = (state.problems.read(), state.failures.read());
            let mut all = problems.iter().chain(failures.iter());
            Vec::from_iter(all.find(|problem| problem.key.as_ref() == Some(&key)).cloned())
        });
        Self { state, field, problems, id: StoredValue::new(unique_id()) }
    }

    /// The id of one of the field's elements, such as its `"control"` or its `"problem"`.
    pub fn id(self, element: &str) -> String {
        format!("{}-{element}", *self.id.read_value())
    }

    pub fn help(self) -> Option<String> {
        unless_empty(&self.field.read().help)
    }

    /// The attributes that every control needs to be named, explained and marked as wrong.
    pub fn attributes(self) -> impl Attribute + 'static {
        let help = move || self.help();
        view! {
            <{..}
                id=self.id("control")
                data-tip=help
                aria-description=help
                aria-errormessage=self.id("problem")
                aria-invalid=move || aria(!self.problems.read().is_empty())
            />
        }
    }

    /// The value in force, or the one just chosen until the engine confirms it.
    pub fn in_force(self) -> String {
        let field = self.field.read();
        self.state.pending(&field.key).unwrap_or_else(|| field.value.clone())
    }

    pub fn choices(self) -> Vec<Choice> {
        offered(&self.field.read()).to_vec()
    }

    /// The choice with this value. A value that is not offered gets a choice that just shows it.
    pub fn choice(self, value: &str) -> Choice {
        let field = self.field.read();
        let found = offered(&field).iter().find(|it| it.value.eq_ignore_ascii_case(value));
        found.cloned().unwrap_or_else(|| Choice {
            label: value.into(),
            value: value.into(),
            ..Choice::default()
        })
    }

    pub fn choose(self, value: &str) {
        self.pick(&Choice { value: value.into(), ..Choice::default() });
    }

    /// Makes a choice together with the keys that it needs. One without a value stands for what is
    /// already in force, such as an edited preset.
    pub fn pick(self, Choice { value, needs, .. }: &Choice) {
        let mut field = self.field.get_untracked();
        field.needs.extend(needs.iter());
        if !value.is_empty() {
            self.state.choose(&field, value);
        }
    }
}

fn offered(field: &Field) -> &[Choice] {
    match &field.control {
        Control::Select(choices) | Control::Several(choices, _) => choices,
        _ => &[],
    }
}
