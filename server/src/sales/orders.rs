//! Two years of generated orders. Put your own data here.

use fastrand::Rng;
use serde::{Deserialize, Serialize};

use self::Segment::*;
use super::{Day, Month, Period};

/// Orders in the first month, before its season is counted.
const MONTHLY_ORDERS: f64 = 4_300.0;
const SEASONS: [f64; 12] = [0.86, 0.8, 0.93, 0.96, 1.0, 1.02, 0.98, 1.0, 0.99, 1.05, 1.34, 1.46];

/// A way to divide the orders.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Dimension {
    Region,
    Category,
    Channel,
}

/// A region, a category or a channel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Segment {
    North,
    South,
    East,
    West,
    Central,
    Electronics,
    Home,
    Apparel,
    Outdoor,
    Beauty,
    Grocery,
    Web,
    App,
    Stores,
    Marketplace,
}

impl Dimension {
    pub const ALL: [Self; 3] = [Self::Region, Self::Category, Self::Channel];

    pub fn segments(self) -> &'static [Segment] {
        match self {
            Self::Region => &[North, South, East, West, Central],
            Self::Category => &[Electronics, Home, Apparel, Outdoor, Beauty, Grocery],
            Self::Channel => &[Web, App, Stores, Marketplace],
        }
    }
}

impl Segment {
    pub fn dimension(self) -> Dimension {
        match self {
            North | South | East | West | Central => Dimension::Region,
            Electronics | Home | Apparel | Outdoor | Beauty | Grocery => Dimension::Category,
            Web | App | Stores | Marketplace => Dimension::Channel,
        }
    }
}

/// One order. Money is in cents.
#[derive(Clone, Debug, PartialEq)]
pub struct Order {
    pub month: Month,
    /// The day of that month, from 1.
    pub day: u8,
    /// One for each of [`Dimension::ALL`], in that order.
    pub segments: [Segment; 3],
    pub amount: u32,
    pub cost: u32,
    pub returned: bool,
}

impl Order {
    pub fn date(&self) -> Day {
        Day(self.month, self.day)
    }
}

/// The whole data set, from the oldest order to the newest.
pub struct Orders(pub(super) Vec<Order>);

impl Orders {
    /// The months that there are orders for.
    pub const PERIOD: Period = Period { from: Month::new(2025, 1), to: Month::new(2026, 12) };

    /// Gives the same orders every time.
    pub fn generate() -> Self {
        let mut rng = Rng::with_seed(2025);
        let mut orders = Vec::new();
        for age in 0..Self::PERIOD.months() {
            let month = Self::PERIOD.from.plus(age);
            for segments in markets() {
                let expected = demand(month, age, segments) * (0.85 + 0.3 * rng.f64());
                let count = (expected + rng.f64()) as usize;
                orders.extend((0..count).map(|_| order(&mut rng, month, segments)));
            }
        }
        for order in &mut orders {
            order.day = rng.u8(1..=order.month.days().count() as u8);
        }
        rng.shuffle(&mut orders);
        orders.sort_by_key(Order::date);
        Self(orders)
    }
}

/// Every combination of a region, a category and a channel.
fn markets() -> impl Iterator<Item = [Segment; 3]> {
    let [regions, categories, channels] = Dimension::ALL.map(Dimension::segments);
    regions.iter().flat_map(move |&region| {
        categories.iter().flat_map(move |&category| {
            channels.iter().map(move |&channel| [region, category, channel])
        })
    })
}

/// The orders to expect in a month, `age` months after the first.
fn demand(month: Month, age: i32, segments: [Segment; 3]) -> f64 {
    let event = match (segments, month.year(), month.number()) {
        ([South, ..], 2026, 6) => 0.15,
        ([South, ..], 2026, 7) => 0.7,
        ([_, Outdoor, _], _, 5..=8) => 1.7,
        ([_, Electronics, _], _, 11) => 1.3,
        _ => 1.0,
    };
    let shares = segments.map(share).map(|(first, gain)| first * (1.0 + gain * f64::from(age)));
    MONTHLY_ORDERS * SEASONS[month.number() as usize - 1] * event * shares.iter().product::<f64>()
}

/// A segment's share of the orders in the first month, and how much it grows each month.
fn share(segment: Segment) -> (f64, f64) {
    match segment {
        North => (0.19, 0.002),
        South => (0.25, 0.002),
        East => (0.29, 0.003),
        West => (0.15, 0.014),
        Central => (0.12, 0.0),
        Electronics => (0.12, 0.002),
        Home => (0.18, 0.0),
        Apparel => (0.24, -0.004),
        Outdoor => (0.09, 0.008),
        Beauty => (0.15, 0.018),
        Grocery => (0.22, 0.002),
        Web => (0.38, 0.003),
        App => (0.17, 0.05),
        Stores => (0.31, -0.012),
        Marketplace => (0.14, 0.008),
    }
}

fn order(rng: &mut Rng, month: Month, segments: [Segment; 3]) -> Order {
    let [_, category, channel] = segments;
    let (usual_amount, cost_share, return_chance) = match category {
        Electronics => (26_000.0, 0.8, 0.07),
        Home => (11_500.0, 0.6, 0.05),
        Apparel => (7_200.0, 0.48, 0.17),
        Outdoor => (13_500.0, 0.58, 0.06),
        Beauty => (4_600.0, 0.38, 0.03),
        _ => (3_800.0, 0.76, 0.01),
    };
    let fee = if channel == Marketplace { 0.1 } else { 0.0 };
    // A product of two draws gives many small orders and a few large ones.
    let amount = usual_amount * (0.3 + 2.8 * rng.f64() * rng.f64());
    let cost = amount * (cost_share + fee) * (0.95 + 0.1 * rng.f64());
    let returned = rng.f64() < return_chance * if channel == Stores { 0.5 } else { 1.2 };
    Order { month, day: 1, segments, amount: amount as u32, cost: cost as u32, returned }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_data_is_large_and_the_same_every_time() {
        let orders = Orders::generate().0;
        assert!(orders.len() >= 100_000, "{}", orders.len());
        assert!(orders == Orders::generate().0);
    }

    #[test]
    fn there_are_seasons_growth_and_a_dip_to_find() {
        let orders = Orders::generate().0;
        let count = |year, number| {
            orders.iter().filter(|order| order.month == Month::new(year, number)).count()
        };
        let fell: Vec<_> =
            (1..=12).filter(|&month| count(2026, month) < count(2025, month)).collect();
        assert_eq!(fell, [6]);
        assert!(count(2025, 12) > count(2026, 2) * 3 / 2);
    }
}
