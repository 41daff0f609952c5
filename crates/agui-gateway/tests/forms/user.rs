//! A user in front of a form, who knows only its markup.

use std::{cell::RefCell, rc::Rc, sync::Arc};

use agui_content::Schema;
use agui_protocol::{Block, Content, Op, Slot, a2ui::Platform, form::Form};
use agui_view::{
    Address, Settings, SlotView,
    markup::{Node, Parts},
    widget::{Effect, Gesture, Host},
};
use serde_json::Value;

const BLOCK: &str = "form";

#[derive(Default)]
pub struct Browser {
    /// Minutes ahead of UTC.
    pub offset: Option<i32>,
    pub decimal_comma: bool,
    pub settings: Settings,
    pub focused: RefCell<Option<String>>,
    pub draft: RefCell<Option<Value>>,
}

impl Platform for Browser {
    fn matches(&self, pattern: &str, text: &str) -> Option<bool> {
        agui_content::matches(pattern, text)
    }

    fn format_number(&self, number: f64, _: &Value) -> Option<String> {
        self.decimal_comma.then(|| number.to_string().replace('.', ","))
    }
}

impl Host for Browser {
    fn utc_offset(&self, _: f64) -> Option<i32> {
        self.offset
    }

    fn focused(&self, _: &str) -> Option<String> {
        self.focused.borrow().clone()
    }

    fn draft(&self, _: &str) -> Option<Value> {
        self.draft.borrow().clone()
    }

    fn keep_draft(&self, _: &str, draft: Option<&Value>) {
        self.draft.replace(draft.cloned());
    }
}

pub struct User {
    pub browser: Rc<Browser>,
    pub tree: Node,
    schema: Schema,
    slot: Slot,
    view: SlotView,
}

impl User {
    pub fn new(schema: &Value, initial: Option<&Value>) -> Self {
        Self::with(Browser::default(), schema, initial)
    }

    pub fn with(browser: Browser, schema: &Value, initial: Option<&Value>) -> Self {
        let browser = Rc::new(browser);
        let mut user = Self {
            view: view(&browser),
            browser,
            tree: Node::Text("".into()),
            schema: Schema::compile(schema).unwrap_or_else(|error| panic!("{error} in {schema}")),
            slot: Slot::default(),
        };
        user.receive(Form::new(schema.clone(), initial.cloned()));
        user
    }

    pub fn receive(&mut self, form: Form) {
        self.schema = Schema::compile(&form.schema).unwrap();
        let block = Block::new(BLOCK.into(), Content::Form(Arc::new(form)), "run".into());
        self.slot.apply(&Op::Insert { block: block.into(), position: None });
        self.tree = self.view.render(&self.slot);
    }

    pub fn reload(&mut self) {
        self.view = view(&self.browser);
        self.tree = self.view.render(&self.slot);
    }

    pub fn all(&self, wanted: impl Fn(&Parts) -> bool) -> Vec<&Parts> {
        let (mut open, mut found) = (vec![&self.tree], Vec::new());
        while let Some(node) = open.pop() {
            if let Node::Element(element) = node {
                found.extend(Some(&**element).filter(|it| wanted(it)));
                open.extend(element.children.iter().rev());
            }
        }
        found
    }

    /// The control with this name, or else the first with this label.
    pub fn control(&self, called: &str) -> &Parts {
        let labels = self.all(|it| it.tag == "label" && text(it) == called);
        let found = match labels.first().map(|label| (attr(label, "for"), &label.children[0])) {
            Some((Some(id), _)) => self.all(|it| attr(it, "id") == Some(id)).pop(),
            Some((None, Node::Element(inner))) => Some(&**inner),
            _ => self.all(|it| attr(it, "name") == Some(called)).pop(),
        };
        found.unwrap_or_else(|| panic!("no control {called} in {}", self.tree))
    }

    pub fn shown(&self, called: &str) -> String {
        let control = self.control(called);
        attr(control, "value").map_or_else(|| text(control), Into::into)
    }

    pub fn fill(&mut self, called: &str, value: &str) {
        self.input(called, value, false);
    }

    pub fn select(&mut self, called: &str, title: &str) {
        let value = self.control(called).children.iter().find_map(|option| match option {
            Node::Element(option) if text(option) == title => attr(option, "value"),
            _ => None,
        });
        let value = value.unwrap_or_else(|| panic!("no option {title} in {}", self.tree));
        self.fill(called, &String::from(value));
    }

    pub fn check(&mut self, called: &str, checked: bool) {
        self.input(called, &self.shown(called), checked);
    }

    pub fn input(&mut self, called: &str, value: &str, checked: bool) {
        let name = attr(self.control(called), "name").unwrap().to_owned();
        self.gesture(&name, Gesture::Input { value, checked });
        self.gesture(&name, Gesture::Blur);
    }

    pub fn press(&mut self, target: &str) -> Vec<Effect> {
        let buttons = self.all(|it| it.tag == "button" && attr(it, "value") == Some(target));
        assert!(!buttons.is_empty(), "no button {target} in {}", self.tree);
        self.gesture(target, Gesture::Press)
    }

    /// What the form sends, which the gateway may still refuse.
    pub fn send(&mut self) -> Option<Value> {
        self.press("submit").into_iter().find_map(|effect| match effect {
            Effect::Send { data, .. } => Some(data),
            _ => None,
        })
    }

    /// What the agent gets.
    pub fn submit(&mut self) -> Value {
        let data = self.send().unwrap_or_else(|| panic!("blocked by {:?}", self.errors()));
        assert_eq!(self.schema.problems(&data), [], "in {data}");
        data
    }

    pub fn errors(&self) -> Vec<String> {
        self.all(|it| attr(it, "class") == Some("agui-error")).into_iter().map(text).collect()
    }

    /// The error that is tied to a control.
    pub fn error(&self, called: &str) -> Option<String> {
        let id = attr(self.control(called), "aria-describedby")?.split(' ').next();
        self.all(|it| attr(it, "id") == id && attr(it, "class") == Some("agui-error"))
            .pop()
            .map(text)
    }

    pub fn gesture(&mut self, target: &str, gesture: Gesture<'_>) -> Vec<Effect> {
        self.view.act(&self.slot, BLOCK, &mut |widget, cx| widget.handle(target, gesture, cx));
        self.tree = self.view.render(&self.slot);
        self.view.take_effects().into_iter().map(|(_, effect)| effect).collect()
    }
}

fn view(browser: &Rc<Browser>) -> SlotView {
    let address = Address { stream: "s".into(), ..Address::default() };
    SlotView::new("a:b:c".parse().unwrap(), address, browser.settings.clone())
        .with_host(browser.clone())
}

pub fn attr<'a>(element: &'a Parts, name: &str) -> Option<&'a str> {
    element.attrs.iter().find(|(own, _)| *own == name).map(|(_, value)| value.as_str())
}

pub fn text(element: &Parts) -> String {
    let piece = |node: &Node| match node {
        Node::Text(text) => text.to_string(),
        Node::Element(inner) => text(inner),
    };
    element.children.iter().map(piece).collect()
}
