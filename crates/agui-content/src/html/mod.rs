//! Reduces an agent's HTML to harmless markup that stays inside its container.

mod output;
mod survey;

use std::borrow::Cow;

use agui_view::MediaPolicy;
use ammonia::{Builder, UrlRelative};

use output::{MAX_ESCAPES, serialize};
use survey::{MAX_ATTRIBUTES, MAX_BYTES, MAX_DEPTH, survey};

/// Ordinary HTML is stable in the second round, and badly nested HTML in the third.
const MAX_ROUNDS: usize = 5;
/// The parser drops this at the start of its input only, which would make cuts matter.
const BOM: char = '\u{feff}';

/// The result of [`clean_html`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cleaned {
    /// Balanced markup for the inside of a `<div>`.
    pub html: String,
    /// True when the source ends at top level, outside any element, tag, comment or entity, so
    /// that cleaning what follows by itself and joining gives the same as cleaning the whole.
    pub settled: bool,
}

/// Why HTML was refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum HtmlError {
    /// The source, or what it cleans to, is over the size limit.
    #[error("the HTML is over {MAX_BYTES} bytes, as sent or once cleaned; send several blocks")]
    TooLarge,
    /// Elements nest too deeply.
    #[error("the HTML nests more than {MAX_DEPTH} elements; close each one, or flatten it")]
    TooDeep,
    /// One tag has too many attributes, or it or a comment runs on for thousands of words.
    #[error(
        "an HTML tag has more than {MAX_ATTRIBUTES} attributes, or a tag or comment holds \
         thousands of words; close it, or remove what is not needed"
    )]
    TooManyAttributes,
    /// One unbroken text has thousands of characters such as `&` and `©`.
    #[error(
        "the HTML has over {MAX_ESCAPES} signs like & or © in one text; split it in paragraphs"
    )]
    TooManyEscapes,
    /// Repairing the nesting would take too long or multiply the size.
    #[error(
        "the HTML has too many unclosed or crossed tags to repair; close each element in order, \
         or send it as several blocks"
    )]
    TooTangled,
}

/// Keeps text, structure, links and the images that `media` allows, and removes scripts, styles,
/// forms, ids, classes and data attributes. The source may be cut anywhere.
///
/// ```
/// use agui_content::{Cleaned, HtmlError, clean_html};
///
/// let media = Default::default();
/// let Cleaned { html, settled } = clean_html(r#"<p onclick="steal()">Hi <b>the"#, &media)?;
/// assert_eq!((&*html, settled), ("<p>Hi <b>the</b></p>", false));
/// assert_eq!(clean_html(&"<div>".repeat(500), &media), Err(HtmlError::TooDeep));
/// # Ok::<(), HtmlError>(())
/// ```
pub fn clean_html(source: &str, media: &MediaPolicy) -> Result<Cleaned, HtmlError> {
    let mut html = source.replace(BOM, "");
    let settled = survey(&html)?.settled;
    let cleaner = cleaner(media.clone());
    // Removing an element can leave markup that a browser nests differently, with an end tag to
    // spare that closes the container. Markup that cleans to itself is read as it is written.
    for _ in 0..MAX_ROUNDS {
        let cleaned = protect_text(&serialize(&cleaner.clean(&html))?);
        if cleaned == html {
            return Ok(Cleaned { html: wrap_loose_items(&html), settled });
        }
        survey(&cleaned)?;
        html = cleaned;
    }
    Err(HtmlError::TooTangled)
}

fn cleaner(media: MediaPolicy) -> Builder<'static> {
    let mut builder = Builder::default();
    builder
        .add_tags(["address", "section", "tfoot"])
        .rm_tags(["area", "map"])
        .add_clean_content_tags(["iframe", "noembed", "noframes", "title"])
        .add_generic_attributes(["dir"])
        .add_tag_attributes("details", ["open"])
        .set_tag_attribute_value("a", "target", "_blank")
        .url_schemes(["http", "https", "mailto", "tel", "data"].into())
        .url_relative(UrlRelative::Deny)
        .attribute_filter(move |tag, attribute, value| {
            let keep = match (tag, attribute) {
                (_, "src") => media.allows(value),
                (_, "href") => ammonia::Url::parse(value).is_ok_and(|url| url.scheme() != "data"),
                // `protect_text` looks for a bare `<pre>`.
                ("pre", _) | (_, "cite") => false,
                _ => true,
            };
            keep.then_some(Cow::Borrowed(value))
        });
    builder
}

/// Respells the characters that ammonia writes plainly but that a parser would drop or change.
fn protect_text(html: &str) -> String {
    html.replace(BOM, "").replace('\r', "&#13;").replace("<pre>\n", "<pre>\n\n")
}

/// Gives a list to each item that has none. A loose `<li>` would end an `<li>` of the page around
/// it, and the container with it.
fn wrap_loose_items(html: &str) -> String {
    let mut wrapped = String::with_capacity(html.len());
    let mut open = 0_usize;
    // In cleaned markup, `<` and `>` occur only around tags.
    for piece in html.split_inclusive('>') {
        let (text, tag) = piece.split_at(piece.find('<').unwrap_or(piece.len()));
        let name = tag.trim_start_matches(['<', '/']).split([' ', '>']).next();
        let (before, after) = match name {
            Some("li") => ("<ul>", "</ul>"),
            Some("dd" | "dt") => ("<dl>", "</dl>"),
            Some("ul" | "ol" | "dl") => ("", ""),
            _ => {
                wrapped.push_str(piece);
                continue;
            }
        };
        if tag.starts_with("</") {
            open = open.saturating_sub(1);
            wrapped.extend([piece, if open == 0 { after } else { "" }]);
        } else {
            wrapped.extend([text, if open == 0 { before } else { "" }, tag]);
            open += 1;
        }
    }
    wrapped
}
