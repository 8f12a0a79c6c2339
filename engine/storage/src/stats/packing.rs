//! What a study found, as bytes for another worker that has the same file open.

use planlab_plan::{Bucket, ColumnStats, CommonValue, Source, Sources, Type, Value};

use crate::{Piece, Vector};

/// Stands for a figure that is not known.
const UNKNOWN: u64 = u64::MAX;
const SOURCES: [Source; 5] =
    [Source::Metadata, Source::AllRows, Source::Sketch, Source::User, Source::Adjusted];

/// How many figures there are, the figures in 8 bytes each, and then the values as one column.
pub fn pack_findings(stats: &ColumnStats, ty: Type) -> Vec<u8> {
    let Sources { min, max, distinct, nulls, width, common, histogram } = stats.sources;
    let known = [stats.distinct, stats.nulls, stats.width.map(f64::to_bits)];
    let mut figures = Vec::from(known.map(|figure| figure.unwrap_or(UNKNOWN)));
    figures.extend([stats.is_ascending.into(), stats.common.len() as u64, stats.histogram.len() as u64]);
    figures.extend([min, max, distinct, nulls, width, common, histogram].map(source_number));
    figures.extend(stats.common.iter().map(|common| common.share.to_bits()));
    figures.extend(stats.histogram.iter().map(|bucket| bucket.share.to_bits()));

    let mut values = Vec::from([&stats.min, &stats.max].map(|bound| bound.as_ref().unwrap_or(&Value::Null)));
    values.extend(stats.common.iter().map(|common| &common.value));
    values.extend(stats.histogram.iter().flat_map(|bucket| [&bucket.low, &bucket.high]));
    values.extend(stats.sample.iter());

    let mut bytes = Vec::from((figures.len() as u32).to_le_bytes());
    bytes.extend(figures.into_iter().flat_map(u64::to_le_bytes));
    bytes.extend(Piece::new(values.len(), vec![Vector::from_values(values, ty)]).encode());
    bytes
}

/// None if the bytes are damaged.
pub fn unpack_findings(bytes: &[u8], ty: Type) -> Option<ColumnStats> {
    let (count, rest) = bytes.split_first_chunk()?;
    let (figures, values) = rest.split_at_checked((u32::from_le_bytes(*count) as usize).checked_mul(8)?)?;
    let figures: Vec<u64> = figures.as_chunks().0.iter().map(|figure| u64::from_le_bytes(*figure)).collect();
    let (&[distinct, nulls, width, is_ascending, commons, buckets], rest) = figures.split_first_chunk()?;
    let (sources, shares) = rest.split_first_chunk()?;
    let piece = Piece::decode(values, &[ty]).ok()?;

    let mut values = (0..piece.rows()).map(|row| piece.vectors()[0].value(row, ty));
    let mut shares = shares.iter().map(|bits| f64::from_bits(*bits));
    let [min, max] = [values.next()?, values.next()?].map(|bound| (!bound.is_null()).then_some(bound));
    let common = |_| Some(CommonValue { value: values.next()?, share: shares.next()? });
    let common: Vec<_> = (0..commons).map(common).collect::<Option<_>>()?;
    let bucket = |_| Some(Bucket { low: values.next()?, high: values.next()?, share: shares.next()? });
    let histogram: Vec<_> = (0..buckets).map(bucket).collect::<Option<_>>()?;
    let known = |figure: u64| (figure != UNKNOWN).then_some(figure);
    Some(ColumnStats {
        min,
        max,
        distinct: known(distinct),
        nulls: known(nulls),
        width: known(width).map(f64::from_bits),
        is_ascending: is_ascending == 1,
        common: common.into(),
        histogram: histogram.into(),
        sample: Vec::from_iter(values).into(),
        sources: sources_of(*sources),
    })
}

fn source_number(source: Source) -> u64 {
    match source {
        Source::Sample(rows) => SOURCES.len() as u64 + u64::from(rows),
        _ => SOURCES.iter().position(|own| *own == source).unwrap_or(0) as u64,
    }
}

fn sources_of(numbers: [u64; 7]) -> Sources {
    let source = |number: u64| match number.checked_sub(SOURCES.len() as u64) {
        Some(rows) => Source::Sample(rows as u32),
        None => SOURCES[number as usize],
    };
    let [min, max, distinct, nulls, width, common, histogram] = numbers.map(source);
    Sources { min, max, distinct, nulls, width, common, histogram }
}
