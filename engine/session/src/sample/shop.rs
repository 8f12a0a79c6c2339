//! A generated shop of about 100,000 rows. Each value is a function of its row's id, so the data is the
//! same for everyone. The names begin with `shop_` to leave `orders` free for the user's own files.

use planlab_plan::{Type, Value};
use planlab_storage::TableBuilder;

use super::Sample;

const CUSTOMER_COUNT: u32 = 4000;
const PRODUCT_COUNT: u32 = 500;
const ORDER_COUNT: u32 = 24_000;

/// 2024-01-01, and the days of that year.
const FIRST_DAY: i32 = 19_723;
const DAYS: u32 = 366;

const MONEY: Type = Type::Decimal { precision: 9, scale: 2 };

const CITIES: [(&str, &str); 12] = [
    ("Berlin", "Germany"),
    ("Hamburg", "Germany"),
    ("Köln", "Germany"),
    ("Paris", "France"),
    ("Lyon", "France"),
    ("Madrid", "Spain"),
    ("Sevilla", "Spain"),
    ("Lisbon", "Portugal"),
    ("Porto", "Portugal"),
    ("Kraków", "Poland"),
    ("Oslo", "Norway"),
    ("Dublin", "Ireland"),
];
const SEGMENTS: [&str; 3] = ["home", "business", "school"];
const GOODS: [(&str, &str); 10] = [
    ("kettle", "kitchen"),
    ("pan", "kitchen"),
    ("lamp", "furniture"),
    ("chair", "furniture"),
    ("spade", "garden"),
    ("planter", "garden"),
    ("kite", "toys"),
    ("puzzle", "toys"),
    ("notebook", "office"),
    ("stapler", "office"),
];
const COLOURS: [&str; 5] = ["Amber", "Blue", "Grey", "Olive", "White"];
const STATUSES: [&str; 4] = ["delivered", "shipped", "open", "returned"];

pub(super) const CUSTOMERS: Sample = Sample {
    name: "shop_customers",
    columns: &[
        ("id", Type::Integer, true),
        ("name", Type::Text, true),
        ("city", Type::Text, true),
        ("country", Type::Text, true),
        ("segment", Type::Text, false),
    ],
    key: &[0],
    rows: || CUSTOMER_COUNT.into(),
    fill: |table| {
        for id in 1..=CUSTOMER_COUNT {
            let (city, country) = CITIES[skewed(id, 1, CITIES.len() as u32) as usize];
            let segment = SEGMENTS.get(skewed(id, 2, 4) as usize).map_or(Value::Null, Value::text);
            table.push_row(&[
                integer(id),
                Value::text(format!("Customer {id}")),
                Value::text(city),
                Value::text(country),
                segment,
            ]);
        }
    },
    ..Sample::BLANK
};

pub(super) const PRODUCTS: Sample = Sample {
    name: "shop_products",
    columns: &[
        ("id", Type::Integer, true),
        ("name", Type::Text, true),
        ("category", Type::Text, true),
        ("price", MONEY, true),
    ],
    key: &[0],
    rows: || PRODUCT_COUNT.into(),
    fill: |table| {
        for id in 1..=PRODUCT_COUNT {
            let (good, category) = GOODS[id as usize % GOODS.len()];
            let name =
                format!("{} {good} {}", COLOURS[id as usize / GOODS.len() % COLOURS.len()], id / 50 + 1);
            table.push_row(&[integer(id), Value::text(name), Value::text(category), price(id)]);
        }
    },
    ..Sample::BLANK
};

pub(super) const ORDERS: Sample = Sample {
    name: "shop_orders",
    columns: &[
        ("id", Type::Integer, true),
        ("customer_id", Type::Integer, true),
        ("day", Type::Date, true),
        ("status", Type::Text, true),
    ],
    key: &[0],
    references: &[(1, "shop_customers")],
    rows: || ORDER_COUNT.into(),
    fill: |table| {
        let statuses = STATUSES.map(Value::text);
        for id in 1..=ORDER_COUNT {
            let day = Value::Date(FIRST_DAY + ((id - 1) * DAYS / ORDER_COUNT) as i32);
            let status = statuses[skewed(id, 4, STATUSES.len() as u32) as usize].clone();
            table.push_row(&[integer(id), integer(1 + skewed(id, 3, CUSTOMER_COUNT)), day, status]);
        }
    },
    ..Sample::BLANK
};

pub(super) const ITEMS: Sample = Sample {
    name: "shop_items",
    columns: &[
        ("order_id", Type::Integer, true),
        ("line", Type::Integer, true),
        ("product_id", Type::Integer, true),
        ("quantity", Type::Integer, true),
        ("price", MONEY, true),
    ],
    key: &[0, 1],
    references: &[(0, "shop_orders"), (2, "shop_products")],
    rows: || (1..=ORDER_COUNT).map(|order| u64::from(line_count(order))).sum(),
    fill: fill_items,
    ..Sample::BLANK
};

fn fill_items(table: &mut TableBuilder) {
    for order in 1..=ORDER_COUNT {
        for line in 1..=line_count(order) {
            let item = order * 8 + line;
            let product = 1 + skewed(item, 6, PRODUCT_COUNT);
            table.push_row(&[
                integer(order),
                integer(line),
                integer(product),
                integer(1 + skewed(item, 7, 6)),
                price(product),
            ]);
        }
    }
}

fn line_count(order: u32) -> u32 {
    1 + uniform(order, 5, 5)
}

fn integer(number: u32) -> Value {
    Value::Integer(number.into())
}

fn price(product: u32) -> Value {
    Value::Decimal { units: (199 + 50 * skewed(product, 8, 400)).into(), scale: 2 }
}

/// A number below `count` that looks random, and differs between the `column`s of a row.
fn uniform(row: u32, column: u32, count: u32) -> u32 {
    let mut bits = row.wrapping_mul(0x9E37_79B1) ^ column.wrapping_mul(0x85EB_CA6B);
    for multiplier in [0x7FEB_352D_u32, 0x846C_A68B] {
        bits = (bits ^ (bits >> 15)).wrapping_mul(multiplier);
    }
    ((u64::from(bits) * u64::from(count)) >> 32) as u32
}

/// Like [`uniform`], with small numbers more common, as in real sales.
fn skewed(row: u32, column: u32, count: u32) -> u32 {
    uniform(row, column, count).min(uniform(row, column + 100, count))
}
