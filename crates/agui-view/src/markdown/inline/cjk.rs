//! The scripts that put no spaces around words or punctuation.

use crate::markdown::unicode::is_word;

/// Whether `c` is Chinese, Japanese or Korean, or their punctuation.
pub fn is_cjk(c: char) -> bool {
    is_unspaced(c) || matches!(c, '\u{1100}'..='\u{11ff}' | '\u{ac00}'..='\u{d7ff}')
}

fn is_unspaced(c: char) -> bool {
    matches!(c,
        '\u{2e80}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{fe10}'..='\u{fe1f}'
        | '\u{fe30}'..='\u{fe6f}' | '\u{ff00}'..='\u{ffef}' | '\u{20000}'..='\u{3ffff}')
}

/// Whether a line break between these characters stands for no space. Korean does use spaces.
pub fn joins(before: char, after: char) -> bool {
    let is_wide_mark = |c: char| is_unspaced(c) && !is_word(c);
    let is_shared_mark = |c| matches!(c, '“' | '”' | '‘' | '’' | '…' | '—');
    let fits = |one, other| {
        is_wide_mark(one) || (is_unspaced(one) && (is_unspaced(other) || is_shared_mark(other)))
    };
    fits(before, after) || fits(after, before)
}
