//! Counts the ways in which a pattern can match the start of a text. A backtracking engine tries
//! each of them before it gives up.
//!
//! The pattern becomes an automaton with one state for each character class in it (Glushkov's
//! construction), whose edges count the ways from one state to the next. Texts are then grown a
//! character at a time, keeping for each state the text that reaches it in the most ways.

use std::{collections::BTreeMap, rc::Rc};

use fancy_regex::Expr;
use regex_syntax::hir::{Class, HirKind};

const TEXT_LENGTH: usize = 256;
const MAX_WAYS: f64 = 1e6;
/// Bounds the time of the count itself. A pattern that needs more is refused.
const MAX_STEPS: usize = 2_000_000;
const MAX_STATES: usize = 2000;
/// A repeat with a higher bound counts as endless.
const MAX_COPIES: usize = 8;
const ANY: (char, char) = ('\0', char::MAX);

/// States, each with a number of ways.
type Ways = Vec<(usize, f64)>;

/// A part of a pattern.
struct Part {
    first: Ways,
    last: Ways,
    /// The ways in which it matches no text.
    empty: f64,
}

const NOTHING: Part = Part { first: Vec::new(), last: Vec::new(), empty: 1.0 };

#[derive(Default)]
struct Automaton {
    classes: Vec<Vec<(char, char)>>,
    edges: Vec<Ways>,
    steps: usize,
}

/// Gives `None` if some text can be matched in too many ways.
pub(super) fn stay_few(pattern: &Expr) -> Option<()> {
    let mut automaton = Automaton::default();
    let (start, body, end) =
        (automaton.state(vec![])?, automaton.part(pattern)?, automaton.state(vec![ANY])?);
    let opened = automaton.join(start, body)?;
    automaton.join(opened, end)?;
    automaton.explore()
}

fn scaled(ways: &Ways, factor: f64) -> impl Iterator<Item = (usize, f64)> {
    ways.iter().filter(move |_| factor > 0.0).map(move |&(state, count)| (state, count * factor))
}

impl Automaton {
    fn spend(&mut self, steps: usize) -> Option<()> {
        self.steps += steps;
        (self.steps <= MAX_STEPS).then_some(())
    }

    fn state(&mut self, class: Vec<(char, char)>) -> Option<Part> {
        let only = vec![(self.classes.len(), 1.0)];
        self.spend(class.len())?;
        self.classes.push(class);
        self.edges.push(Vec::new());
        (self.edges.len() <= MAX_STATES).then(|| Part {
            first: only.clone(),
            last: only,
            empty: 0.0,
        })
    }

    fn link(&mut self, from: &Ways, to: &Ways) -> Option<()> {
        self.spend(1 + from.len() * to.len())?;
        from.iter().for_each(|&(state, count)| self.edges[state].extend(scaled(to, count)));
        Some(())
    }

    fn join(&mut self, mut left: Part, mut right: Part) -> Option<Part> {
        self.link(&left.last, &right.first)?;
        left.first.extend(scaled(&right.first, left.empty));
        right.last.extend(scaled(&left.last, right.empty));
        Some(Part { first: left.first, last: right.last, empty: left.empty * right.empty })
    }

    fn part(&mut self, expr: &Expr) -> Option<Part> {
        match expr {
            Expr::Empty | Expr::Assertion(_) => Some(NOTHING),
            Expr::Any { .. } => self.state(vec![ANY]),
            Expr::Literal { val, .. } => val.chars().try_fold(NOTHING, |left, c| {
                let right = self.state(vec![(c, c)])?;
                self.join(left, right)
            }),
            Expr::Delegate { inner, .. } => self.state(ranges(inner)),
            Expr::Concat(parts) => parts.iter().try_fold(NOTHING, |left, expr| {
                let right = self.part(expr)?;
                self.join(left, right)
            }),
            Expr::Alt(parts) => {
                parts.iter().try_fold(Part { empty: 0.0, ..NOTHING }, |mut all, expr| {
                    let one = self.part(expr)?;
                    all.first.extend(one.first);
                    all.last.extend(one.last);
                    Some(Part { empty: all.empty + one.empty, ..all })
                })
            }
            Expr::Group(inner) => self.part(inner),
            // What a lookaround reads costs time, and leads nowhere.
            Expr::LookAround(inner, _) => Some(Part { first: self.part(inner)?.first, ..NOTHING }),
            Expr::Repeat { child, lo, hi, .. } => self.repeat(child, *lo, *hi),
            // A back reference, which may stand for any text.
            _ => self.repeat(&Expr::Any { newline: true, crlf: false }, 0, usize::MAX),
        }
    }

    fn repeat(&mut self, child: &Expr, least: usize, most: usize) -> Option<Part> {
        let mut tail = NOTHING;
        let optional = most.saturating_sub(least);
        let endless = optional > MAX_COPIES || least > TEXT_LENGTH / 2;
        if endless {
            tail = self.part(child)?;
            self.link(&tail.last, &tail.first)?;
            tail.empty = 1.0;
        } else {
            for _ in 0..optional {
                // An optional round that matches no text ends the repeat.
                let copy = Part { empty: 0.0, ..self.part(child)? };
                tail = Part { empty: 1.0, ..self.join(copy, tail)? };
            }
        }
        (0..least.min(TEXT_LENGTH / 2)).try_fold(tail, |tail, _| {
            let copy = self.part(child)?;
            self.join(copy, tail)
        })
    }

    /// For each kind of character that the pattern tells apart, the states that accept it.
    fn alphabet(&mut self) -> Option<Vec<Vec<bool>>> {
        let mut starts: Vec<_> = self.classes.iter().flatten().map(|range| range.0).collect();
        starts.sort_unstable();
        starts.dedup();
        self.spend(starts.len() * self.classes.len() / 4)?;
        let accepts = |class: &[(char, char)], c| {
            class.get(class.partition_point(|range| range.1 < c)).is_some_and(|range| range.0 <= c)
        };
        let states = |c| self.classes.iter().map(|class| accepts(class, c)).collect();
        let mut letters: Vec<Vec<bool>> = starts.into_iter().map(states).collect();
        letters.sort_unstable();
        letters.dedup();
        Some(letters)
    }

    fn explore(&mut self) -> Option<()> {
        let letters = self.alphabet()?;
        let mut texts = vec![Rc::new(vec![(0, 1.0)])];
        for _ in 0..TEXT_LENGTH {
            let mut best = BTreeMap::<usize, ((f64, f64), Rc<Ways>)>::new();
            for text in &texts {
                let next = self.advance(text)?;
                self.spend(letters.len() * next.len())?;
                for letter in &letters {
                    let longer: Rc<Ways> =
                        Rc::new(next.iter().filter(|way| letter[way.0]).copied().collect());
                    let total = longer.iter().map(|way| way.1).sum::<f64>();
                    (total <= MAX_WAYS).then_some(())?;
                    for &(state, count) in longer.iter() {
                        if best.get(&state).is_none_or(|known| known.0 < (count, total)) {
                            best.insert(state, ((count, total), longer.clone()));
                        }
                    }
                }
            }
            let mut longer: Vec<_> = best.into_values().map(|known| known.1).collect();
            longer.dedup();
            if longer == texts {
                break;
            }
            texts = longer;
        }
        Some(())
    }

    fn advance(&mut self, text: &Ways) -> Option<Ways> {
        let mut next = BTreeMap::new();
        for &(from, count) in text {
            self.spend(self.edges[from].len())?;
            for (to, ways) in scaled(&self.edges[from], count) {
                *next.entry(to).or_default() += ways;
            }
        }
        Some(next.into_iter().collect())
    }
}

fn ranges(class: &str) -> Vec<(char, char)> {
    match regex_syntax::parse(class).map(regex_syntax::hir::Hir::into_kind) {
        Ok(HirKind::Class(Class::Unicode(class))) => {
            class.iter().map(|range| (range.start(), range.end())).collect()
        }
        Ok(HirKind::Literal(literal)) => {
            String::from_utf8_lossy(&literal.0).chars().map(|c| (c, c)).collect()
        }
        _ => vec![ANY],
    }
}
