//! The rules that turn a question into a plan of what to compute.

mod dates;
#[cfg(test)]
mod tests;
mod vocabulary;

use agui_view::Language;

pub use self::vocabulary::is_han;
use self::{
    dates::Date,
    vocabulary::Term::{self, *},
};
use crate::sales::{Dimension, Grouping, Metric, Orders, Period, Query, Segment};

/// Far more than any question that the rules could follow.
const MAX_CHARACTERS: usize = 500;
/// How far back a chain of follow-up questions is traced.
const MEMORY: usize = 50;

/// What the analyst made of a question.
#[derive(Debug)]
pub struct Reading {
    pub language: Language,
    pub plan: Result<Plan, Problem>,
    /// The user's own words that the plan takes no account of.
    pub ignored: Vec<String>,
}

/// What to compute.
#[derive(Clone, Debug, PartialEq)]
pub struct Plan {
    pub query: Query,
    /// The period to compare with. It may lie outside the data.
    pub baseline: Period,
    pub focus: Focus,
    pub ranking: Option<Ranking>,
}

/// What a question is after.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Focus {
    #[default]
    Level,
    Change,
    Cause,
}

/// An order of the rows other than their natural one.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Ranking {
    pub lowest_first: bool,
    pub limit: Option<usize>,
}

/// Why there is no plan.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Problem {
    Unclear,
    TooLong,
    NoData,
}

/// Reads `text`, which may follow up on the `earlier` questions, the oldest first.
pub fn read(text: &str, earlier: &[String]) -> Reading {
    let earlier = earlier[earlier.len().saturating_sub(MEMORY)..].iter().map(String::as_str);
    let language = earlier.clone().chain([text]).rev().find_map(language_of).unwrap_or_default();
    let topic = earlier.fold(None, |topic: Option<Question>, text| {
        let question = Question::read(text, topic.as_ref(), &mut Vec::new());
        question.ok().filter(|question| question.plan().is_ok()).or(topic)
    });
    let mut ignored = Vec::new();
    let plan = Question::read(text, topic.as_ref(), &mut ignored).and_then(|it| it.plan());
    Reading { language, plan, ignored }
}

fn language_of(text: &str) -> Option<Language> {
    if text.contains(is_han) {
        return Some(Language::Chinese);
    }
    // "2025?" and "Q3?" belong to no language.
    (text.chars().filter(|c| c.is_alphabetic()).count() > 1).then_some(Language::English)
}

/// What a question says. What it leaves open comes from the one before, or from a default.
#[derive(Clone, Default, PartialEq)]
struct Question {
    metric: Option<Metric>,
    grouping: Option<Grouping>,
    dates: Vec<Date>,
    only: Vec<Segment>,
    focus: Option<Focus>,
    ranking: Option<Ranking>,
}

impl Question {
    fn read(text: &str, topic: Option<&Self>, ignored: &mut Vec<String>) -> Result<Self, Problem> {
        if text.chars().count() > MAX_CHARACTERS {
            return Err(Problem::TooLong);
        }
        let text = vocabulary::normalize(text);
        let (terms, spellings): (Vec<_>, Vec<_>) = vocabulary::terms(&text).into_iter().unzip();
        let mut question = Self::default();
        let mut at = 0;
        while at < terms.len() {
            let taken = question.take(&terms[..at], &terms[at..]);
            if taken.is_none() && !ignored.iter().any(|word| word == spellings[at]) {
                ignored.push(spellings[at].into());
            }
            at += taken.unwrap_or(1);
        }
        // "The weather in the North" has a word that the rules know, yet is not about sales.
        let has_subject = question.metric.is_some() || question.grouping.is_some();
        if question == Self::default() || !(has_subject || ignored.is_empty()) {
            return Err(Problem::Unclear);
        }
        let follows_up = !has_subject || terms[0] == And || terms.contains(&FollowUp);
        let topic = topic.filter(|_| follows_up).cloned().unwrap_or_default();
        question.settle(&terms, &topic);
        Ok(question.after(topic))
    }

    /// Notes what the first of `terms` says, and gives how many terms that took.
    fn take(&mut self, before: &[Term], terms: &[Term]) -> Option<usize> {
        if let Some((date, taken)) = Date::read(terms) {
            self.dates.push(date);
            return Some(taken);
        }
        match (terms[0], before.last()) {
            (Measure(metric), _) if *self.metric.get_or_insert(metric) != metric => return None,
            // "The North region" asks for no division by region.
            (Split(Grouping::By(dimension)), Some(Only(it))) if it.dimension() == dimension => {}
            (Split(grouping), _) => self.split(grouping)?,
            (Only(segment), _) => self.filter(segment, before),
            (Highest, _) => self.ranking = self.ranking.or(Some(Ranking::default())),
            (Lowest, _) => self.ranking.get_or_insert_default().lowest_first = true,
            (Number(limit @ 1..), Some(Highest | Lowest)) => self.limit(limit),
            (Number(limit @ 1..), _)
                if matches!(terms.get(1), Some(Highest | Lowest | Split(_))) =>
            {
                self.limit(limit);
            }
            (Why, _) => self.focus = Some(Focus::Cause),
            (Growth | Decline, _) => self.focus = self.focus.or(Some(Focus::Change)),
            (Except, _) if !matches!(terms.get(1), Some(Only(_))) => return None,
            (Number(_) | Recent | Unknown, _) => return None,
            _ => {}
        }
        Some(1)
    }

    fn split(&mut self, grouping: Grouping) -> Option<()> {
        match (*self.grouping.get_or_insert(grouping), grouping) {
            // "Trend" stands for months unless the question names a longer step.
            (Grouping::Month, Grouping::Quarter | Grouping::Year) => self.grouping = Some(grouping),
            (Grouping::Quarter | Grouping::Year, Grouping::Month) => {}
            (first, _) if first != grouping => return None,
            _ => {}
        }
        Some(())
    }

    fn filter(&mut self, segment: Segment, before: &[Term]) {
        let dimension = segment.dimension();
        let is_listed = |term: &&Term| match term {
            Only(other) => other.dimension() == dimension,
            _ => **term == And,
        };
        let is_excluded = before.iter().rfind(|term| !is_listed(term)) == Some(&Except);
        if is_excluded && self.count_in(dimension) == 0 {
            self.only.extend(dimension.segments());
        }
        self.only.retain(|other| *other != segment);
        if !is_excluded {
            self.only.push(segment);
        }
    }

    fn limit(&mut self, limit: i32) {
        self.ranking.get_or_insert_default().limit = Some(limit as usize);
    }

    fn count_in(&self, dimension: Dimension) -> usize {
        self.only.iter().filter(|segment| segment.dimension() == dimension).count()
    }

    /// Decides what takes the whole question to decide.
    fn settle(&mut self, terms: &[Term], topic: &Self) {
        let has = |term| terms.contains(&term);
        let rivals = Dimension::ALL.into_iter().find(|it| self.count_in(*it) > 1 && !has(Except));
        self.grouping = self.grouping.or(rivals.map(Grouping::By));
        let compares_dates = (has(Compare) || has(Versus)) && rivals.is_none();
        let is_range = has(To) && !compares_dates && self.focus.is_none();
        let last_date = topic.dates.first().copied().unwrap_or_default();
        self.dates = match self.dates[..] {
            [date] if has(Since) => vec![date.until_today()],
            [date] if has(Versus) && compares_dates => vec![last_date, date],
            [date] => vec![date.in_year_of(last_date)],
            [first, last] if is_range => vec![first.until(last)],
            [first, last, other] if has(To) => vec![first.until(last), other],
            _ => self.dates.clone(),
        };
        if self.dates.len() == 2 && self.ranking.is_none() {
            self.focus.get_or_insert(Focus::Change);
        }
        // What "fell the most" has the lowest change.
        if has(Decline) {
            self.ranking.get_or_insert_default().lowest_first ^= true;
        }
    }

    /// Fills in what is left open from the question that this one follows up on.
    fn after(mut self, topic: Self) -> Self {
        let still_holds = |segment: &Segment| {
            let dimension = segment.dimension();
            self.count_in(dimension) == 0 && self.grouping != Some(Grouping::By(dimension))
        };
        let kept: Vec<_> = topic.only.into_iter().filter(still_holds).collect();
        self.only.extend(kept);
        self.only.sort();
        // "Why?" looks for a segment, whatever the last question was divided by.
        let is_new_angle = self.focus == Some(Focus::Cause);
        Self {
            metric: self.metric.or(topic.metric),
            grouping: self.grouping.or(topic.grouping.filter(|_| !is_new_angle)),
            dates: if self.dates.is_empty() { topic.dates } else { self.dates },
            only: self.only,
            focus: self.focus.or(topic.focus),
            ranking: self.ranking.or(topic.ranking.filter(|_| !is_new_angle)),
        }
    }

    fn plan(&self) -> Result<Plan, Problem> {
        let (period, baseline) = self.periods()?;
        let period = period.overlap(Orders::PERIOD).ok_or(Problem::NoData)?;
        let metric = self.metric.unwrap_or_default();
        Ok(Plan {
            query: Query { metric, group_by: self.group_by(), period, only: self.only.clone() },
            baseline: baseline.unwrap_or(period.plus(-12)),
            focus: self.focus.unwrap_or_default(),
            ranking: self.ranking,
        })
    }

    /// The period, and the one to compare with if that is not the year before.
    fn periods(&self) -> Result<(Period, Option<Period>), Problem> {
        let is_over_time = !matches!(self.group_by(), Grouping::By(_));
        Ok(match self.dates[..] {
            [] if is_over_time => (Orders::PERIOD, None),
            [] => (Date::default().period(), None),
            [date] => (date.period(), None),
            [one, other] => {
                let (one, other) = (one.beside(other).period(), other.beside(one).period());
                let (earlier, later) = (one.min(other), one.max(other));
                if earlier == later || earlier == later.plus(-12) {
                    (later, None)
                } else if is_over_time {
                    (earlier.through(later), None)
                } else {
                    (later, Some(earlier))
                }
            }
            _ => return Err(Problem::Unclear),
        })
    }

    /// The grouping that was asked for, or else one that gives more than one row.
    fn group_by(&self) -> Grouping {
        let divides = |grouping: &Grouping| match grouping {
            Grouping::By(dimension) => self.count_in(*dimension) != 1,
            _ => true,
        };
        let mut choices = self.grouping.into_iter().chain(Dimension::ALL.map(Grouping::By));
        choices.find(divides).unwrap_or(Grouping::Month)
    }
}
