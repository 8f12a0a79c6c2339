//! A column's histogram and its common values, as bars.

use leptos::prelude::*;
use planlab_protocol::{ShownBucket, ShownStatistics};

use crate::format::{counted, shortened};

/// Of the drawing's width: a bucket of one value has none of its own.
const THINNEST: f64 = 0.004;

pub fn drawings(shown: &ShownStatistics) -> AnyView {
    view! { <div class="drawings">{histogram(&shown.histogram)}{common(&shown.common)}</div> }.into_any()
}

fn percent(share: f64) -> String {
    format!("{:.*}%", if share < 0.001 { 4 } else { 1 }, share * 100.0)
}

/// A bar's area is its share of the rows.
fn histogram(buckets: &[ShownBucket]) -> Option<AnyView> {
    let (first, last) = (buckets.first()?, buckets.last()?);
    let width = |bucket: &ShownBucket| (bucket.extent.1 - bucket.extent.0).max(THINNEST);
    let tallest = buckets.iter().map(|bucket| bucket.share / width(bucket)).fold(f64::MIN_POSITIVE, f64::max);
    let bar = |bucket: &ShownBucket| {
        let (left, height) = (bucket.extent.0.min(1.0 - THINNEST), bucket.share / width(bucket) / tallest);
        let style = format!(
            "left:{:.2}%;width:{:.2}%;height:{:.1}%",
            left * 100.0,
            width(bucket) * 100.0,
            height * 100.0
        );
        let title = format!("{} to {}: {}", bucket.low, bucket.high, percent(bucket.share));
        view! { <span style=style title=title></span> }
    };
    let share = percent(buckets.iter().map(|bucket| bucket.share).sum());
    let caption = format!("{} with {share} of the rows", counted(buckets.len() as u64, "bucket"));
    let drawing = view! {
        <figure>
            <figcaption>{caption}</figcaption>
            <div class="histogram" role="img" aria-label="Bars of the histogram">{buckets.iter().map(bar).collect_view()}</div>
            <div class="ends"><span>{shortened(&first.low, 24)}</span><span>{shortened(&last.high, 24)}</span></div>
        </figure>
    };
    Some(drawing.into_any())
}

fn common(values: &[(String, f64)]) -> Option<AnyView> {
    let most = values.first()?.1.max(f64::MIN_POSITIVE);
    let line = |(value, share): &(String, f64)| {
        let style = format!("--share:{:.1}%", share / most * 100.0);
        view! { <li style=style><span>{shortened(value, 60)}</span><span>{percent(*share)}</span></li> }
    };
    let share = percent(values.iter().map(|(_, share)| share).sum());
    let caption = format!("{} with {share} of the rows", counted(values.len() as u64, "common value"));
    let drawing = view! {
        <figure>
            <figcaption>{caption}</figcaption>
            <ul class="common" tabindex="0" aria-label="Shares of the rows">{values.iter().map(line).collect_view()}</ul>
        </figure>
    };
    Some(drawing.into_any())
}
