//! The formats that content may come in.

use base64::{Engine, prelude::BASE64_STANDARD, prelude::BASE64_STANDARD_NO_PAD};

use super::{fields::Fields, words};
use crate::{Code, Content, Fault, Image, fault::quote};

const FORMATS: &str = "use text/plain, text/markdown, text/html, application/json+schema, \
    or image/png, image/jpeg, image/webp, image/gif or image/avif followed by ;base64";

pub(super) fn content(fields: &mut Fields) -> Result<Content, Fault> {
    let format = fields.required("format", Fields::string, FORMATS)?;
    let lowercase = format.to_ascii_lowercase();
    let parts: Vec<_> = lowercase.split(';').map(str::trim).collect();
    match parts[..] {
        ["text/plain"] | ["text/plain", "charset=utf-8"] => {
            super::content(fields).map(Content::Plain)
        }
        ["text/markdown"] | ["text/markdown", "charset=utf-8"] => {
            super::content(fields).map(Content::Markdown)
        }
        ["text/html"] | ["text/html", "charset=utf-8"] => super::content(fields).map(Content::Html),
        ["application/json+schema"] => super::form::content(fields),
        [kind, "base64"] if words::IMAGES.contains(&kind) => {
            // The `base64` command wraps its lines.
            let mut encoded = super::content(fields)?;
            encoded.retain(|c| !c.is_ascii_whitespace());
            let bytes =
                BASE64_STANDARD_NO_PAD.decode(encoded.trim_end_matches('=')).map_err(|_| {
                    fields.fault(
                        "content",
                        "not base64; give the file's bytes, with no `data:` prefix",
                    )
                })?;
            let alt = fields.string("alt")?.unwrap_or_default();
            image(&bytes, alt).map_err(|fault| fields.fault("content", &fault.message))
        }
        _ => Err(fields.fault("format", &format!("{} is not allowed; {FORMATS}", quote(&format)))),
    }
}

/// Makes content of an image file. Its type is read from its first bytes.
///
/// # Errors
/// If it is not one of the raster formats. SVG is not, because it can hold scripts and links.
pub fn image(bytes: &[u8], alt: String) -> Result<Content, Fault> {
    let kind = match bytes {
        [0x89, b'P', b'N', b'G', ..] => "png",
        [0xff, 0xd8, 0xff, ..] => "jpeg",
        [b'G', b'I', b'F', b'8', ..] => "gif",
        [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => "webp",
        [_, _, _, _, b'f', b't', b'y', b'p', ..] => "avif",
        _ => {
            let message = "not a PNG, JPEG, WebP, GIF or AVIF file; send one whole image per frame";
            return Err(Code::Invalid.because(message));
        }
    };
    let src = format!("data:image/{kind};base64,{}", BASE64_STANDARD.encode(bytes));
    Ok(Content::Image(Image { src, alt }))
}
