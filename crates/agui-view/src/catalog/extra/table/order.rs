//! The order of a table's rows.

use std::{borrow::Cow, cmp::Ordering};

use serde_json::Value;

use super::Props;
use crate::catalog::{
    extra::{
        parts::object,
        rows::{cell, sorted, text},
    },
    props::props,
};

props! {
    pub struct Sort {
        pub key: String,
        pub descending: bool,
    }
}

impl Sort {
    /// Presses on a heading sort up, then down, and then not at all.
    pub fn after_press(before: Option<Self>, key: &str) -> Option<Self> {
        match before.filter(|sort| sort.key == key) {
            None => Some(Self { key: key.into(), descending: false }),
            Some(Self { key, descending: false }) => Some(Self { key, descending: true }),
            Some(_) => None,
        }
    }

    pub fn to_value(&self) -> Value {
        object(&[("key", self.key.as_str().into()), ("descending", self.descending.into())])
    }
}

/// A cell, prepared once for the many comparisons.
enum Rank<'a> {
    Number(f64),
    Text(Cow<'a, str>),
    Blank,
}

/// The indices of the props' rows in order, or none if they stand as they came. Numbers come before
/// text, and blanks are last either way.
pub fn of(props: &Props, sort: Option<&Sort>) -> Vec<usize> {
    let Some(sort) = sort.filter(|_| props.data_ref.is_none()) else { return Vec::new() };
    let mut ranks = Vec::with_capacity(props.rows().len());
    for row in props.rows() {
        let value = cell(row, &sort.key);
        let worded =
            || Some(text(value)).filter(|it| !it.is_empty()).map_or(Rank::Blank, Rank::Text);
        ranks.push(value.as_f64().map_or_else(worded, Rank::Number));
    }
    sorted(ranks.len(), &|one, other| {
        let order = match (&ranks[one], &ranks[other]) {
            (Rank::Blank, Rank::Blank) => return Ordering::Equal,
            (Rank::Blank, _) => return Ordering::Greater,
            (_, Rank::Blank) => return Ordering::Less,
            (Rank::Number(one), Rank::Number(other)) => one.total_cmp(other),
            (Rank::Number(_), Rank::Text(_)) => Ordering::Less,
            (Rank::Text(_), Rank::Number(_)) => Ordering::Greater,
            (Rank::Text(one), Rank::Text(other)) => compare(one.as_bytes(), other.as_bytes()),
        };
        if sort.descending { order.reverse() } else { order }
    })
}

/// Compares text with no regard to ASCII case, and so that `A-9` comes before `A-10`.
fn compare(one: &[u8], other: &[u8]) -> Ordering {
    let same = one.iter().zip(other).take_while(|(a, b)| a.eq_ignore_ascii_case(b)).count();
    let digits = |text: &[u8]| text[same..].iter().take_while(|it| it.is_ascii_digit()).count();
    let next = |text: &[u8]| text.get(same).map(u8::to_ascii_lowercase);
    let is_in_number = same > 0 && one[same - 1].is_ascii_digit();
    let (mine, theirs) = (digits(one), digits(other));
    let by_length =
        if is_in_number || mine.min(theirs) > 0 { mine.cmp(&theirs) } else { Ordering::Equal };
    by_length.then(next(one).cmp(&next(other)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_order_of_text_is_total() {
        let mut rng = fastrand::Rng::with_seed(4);
        let mut word =
            || (0..rng.usize(..5)).map(|_| b"019-aAz"[rng.usize(..7)]).collect::<Vec<_>>();
        for _ in 0..20_000 {
            let (a, b, c) = (word(), word(), word());
            assert_eq!(compare(&a, &b), compare(&b, &a).reverse());
            if compare(&a, &b).is_le() && compare(&b, &c).is_le() {
                assert!(compare(&a, &c).is_le(), "{a:?} {b:?} {c:?}");
            }
        }
    }
}
