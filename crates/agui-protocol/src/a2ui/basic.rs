//! The components and functions of A2UI's basic catalog, from which checks and descriptions are
//! made. Every version is allowed the props of all versions.

use Shape::*;

/// What a prop or an argument may be.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Shape {
    /// A string, a binding or a call; likewise the next four.
    Text,
    Number,
    Flag,
    Texts,
    Any,
    /// A string, and never a binding or a call; likewise the next three.
    FixedText,
    FixedNumber,
    FixedFlag,
    /// A whole number from this one up.
    Count(u64),
    OneOf(&'static [&'static str]),
    Pattern,
    Template,
    Link,
    Colour,
    Icon,
    Child,
    Children,
    Action,
    /// At least so many items.
    List(&'static Shape, usize),
    Record(&'static [Field]),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Field {
    pub name: &'static str,
    pub shape: Shape,
    pub is_required: bool,
}

/// A component or a function.
pub(super) struct Entry {
    pub name: &'static str,
    /// What a component is for, or what a function returns.
    pub about: &'static str,
    pub fields: &'static [Field],
}

const fn must(name: &'static str, shape: Shape) -> Field {
    Field { name, shape, is_required: true }
}

const fn may(name: &'static str, shape: Shape) -> Field {
    Field { name, shape, is_required: false }
}

const fn entry(name: &'static str, about: &'static str, fields: &'static [Field]) -> Entry {
    Entry { name, about, fields }
}

pub(super) fn find(entries: &'static [Entry], name: &str) -> Option<&'static Entry> {
    entries.iter().find(|entry| entry.name == name)
}

const ALIGN: Field = may("align", OneOf(&["start", "center", "end", "stretch"]));
const JUSTIFY: &[&str] =
    &["start", "center", "end", "spaceBetween", "spaceAround", "spaceEvenly", "stretch"];
const STACK: &[Field] = &[must("children", Children), may("justify", OneOf(JUSTIFY)), ALIGN];
const CHECKS: Field =
    may("checks", List(&Record(&[must("condition", Flag), may("message", FixedText)]), 0));

/// What every component takes.
pub(super) const COMMON: &[Field] = &[
    may("weight", FixedNumber),
    may(
        "accessibility",
        Record(&[
            may("label", Text),
            may("description", Text),
            may("live", OneOf(&["off", "polite", "assertive"])),
            may("hidden", Flag),
        ]),
    ),
];

pub(super) const EXTENSION: &[Field] =
    &[may("onActions", List(&FixedText, 0)), may("children", Children)];
pub(super) const EVENT: &[Field] = &[must("name", FixedText), may("userMessage", Text)];
pub(super) const REPEAT: &[Field] = &[must("componentId", Child), must("path", FixedText)];
pub(super) const SVG_PATH: &[Field] = &[must("svgPath", Text)];
pub(super) const THEME: &[Field] =
    &[may("primaryColor", Colour), may("iconUrl", FixedText), may("agentDisplayName", FixedText)];

#[rustfmt::skip]
pub(super) const COMPONENTS: &[Entry] = &[
    entry("Text", "Markdown text.", &[
        must("text", Text),
        may("variant", OneOf(&["body", "caption", "h1", "h2", "h3", "h4", "h5"])),
    ]),
    entry("Image", "An image from an allowed origin.", &[
        must("url", Text),
        may("description", Text),
        may("fit", OneOf(&["contain", "cover", "fill", "none", "scaleDown"])),
        may("variant", OneOf(&[
            "icon", "avatar", "smallFeature", "mediumFeature", "largeFeature", "header",
        ])),
    ]),
    entry("Icon", "A small symbol.", &[must("name", Icon)]),
    entry("Video", "A video player.", &[must("url", Text), may("posterUrl", Text)]),
    entry("AudioPlayer", "An audio player.", &[must("url", Text), may("description", Text)]),
    entry("Row", "Children side by side.", STACK),
    entry("Column", "Children one below the other.", STACK),
    entry("List", "Many like items.", &[
        must("children", Children),
        may("direction", OneOf(&["vertical", "horizontal"])),
        may("listStyle", OneOf(&["none", "ordered", "unordered"])),
        ALIGN,
    ]),
    entry("Card", "A frame around one child.", &[must("child", Child)]),
    entry("Tabs", "Shows one child at a time.", &[
        must("tabs", List(&Record(&[must("title", Text), must("child", Child)]), 1)),
    ]),
    entry("Modal", "A dialog that its trigger opens.", &[
        must("trigger", Child),
        must("content", Child),
    ]),
    entry("Divider", "A line.", &[may("axis", OneOf(&["horizontal", "vertical"]))]),
    entry("Button", "Its child, usually a Text, is its label.", &[
        must("child", Child),
        must("action", Action),
        may("variant", OneOf(&["default", "primary", "borderless"])),
        CHECKS,
    ]),
    entry("TextField", "A text input.", &[
        must("label", Text),
        may("value", Text),
        may("placeholder", Text),
        may("variant", OneOf(&["shortText", "longText", "number", "obscured"])),
        may("validationRegexp", Pattern),
        CHECKS,
    ]),
    entry("CheckBox", "Yes or no.", &[must("label", Text), must("value", Flag), CHECKS]),
    entry("ChoicePicker", "Picks options; its value is always a list.", &[
        must("options", List(&Record(&[must("label", Text), must("value", FixedText)]), 0)),
        must("value", Texts),
        may("label", Text),
        may("variant", OneOf(&["mutuallyExclusive", "multipleSelection"])),
        may("displayStyle", OneOf(&["checkbox", "chips"])),
        may("filterable", FixedFlag),
        CHECKS,
    ]),
    entry("Slider", "A number in a range.", &[
        must("value", Number),
        must("max", FixedNumber),
        may("min", FixedNumber),
        may("steps", Count(1)),
        may("label", Text),
        CHECKS,
    ]),
    entry("DateTimeInput", "A date, a time or both, in ISO 8601.", &[
        must("value", Text),
        may("enableDate", FixedFlag),
        may("enableTime", FixedFlag),
        may("min", Text),
        may("max", Text),
        may("label", Text),
        CHECKS,
    ]),
];

#[rustfmt::skip]
pub(super) const FUNCTIONS: &[Entry] = &[
    entry("required", "boolean", &[must("value", Any)]),
    entry("regex", "boolean", &[must("value", Text), must("pattern", Pattern)]),
    entry("length", "boolean", &[must("value", Text), may("min", Count(0)), may("max", Count(0))]),
    entry("numeric", "boolean", &[
        must("value", Number), may("min", FixedNumber), may("max", FixedNumber),
    ]),
    entry("email", "boolean", &[must("value", Text)]),
    entry("formatString", "string", &[must("value", Template)]),
    entry("formatNumber", "string", &[
        must("value", Number), may("decimals", Number), may("grouping", Flag),
    ]),
    entry("formatCurrency", "string", &[
        must("value", Number), must("currency", Text),
        may("decimals", Number), may("grouping", Flag),
    ]),
    entry("formatDate", "string", &[must("value", Any), must("format", Text)]),
    entry("pluralize", "string", &[
        must("value", Number), must("other", Text),
        may("zero", Text), may("one", Text), may("two", Text), may("few", Text), may("many", Text),
    ]),
    entry("openUrl", "void", &[must("url", Link)]),
    entry("and", "boolean", &[must("values", List(&Flag, 2))]),
    entry("or", "boolean", &[must("values", List(&Flag, 2))]),
    entry("not", "boolean", &[must("value", Flag)]),
    entry("@index", "number", &[may("offset", Number)]),
];

#[rustfmt::skip]
pub(super) const ICONS: &[&str] = &[
    "accountCircle", "add", "arrowBack", "arrowForward", "attachFile", "calendarToday", "call",
    "camera", "check", "close", "delete", "download", "edit", "error", "event", "fastForward",
    "favorite", "favoriteOff", "folder", "help", "home", "info", "locationOn", "lock", "lockOpen",
    "mail", "menu", "moreHoriz", "moreVert", "notifications", "notificationsOff", "pause",
    "payment", "person", "phone", "photo", "play", "print", "refresh", "rewind", "search", "send",
    "settings", "share", "shoppingCart", "skipNext", "skipPrevious", "star", "starHalf", "starOff",
    "stop", "upload", "visibility", "visibilityOff", "volumeDown", "volumeMute", "volumeOff",
    "volumeUp", "warning",
];
