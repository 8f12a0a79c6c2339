//! Finishes a block: as a query, or as a derived table in a new block.

use planlab_plan::{Column, ColumnSet, Expr, SortKey, Type, same_name};

use super::block::{Block, Branches, From};
use super::expr::conjunction;
use super::typing::cast;
use super::{Printer, layout};

/// An entry of a select list. It needs no name in a subquery, or in a later branch of a UNION.
pub(super) struct Item {
    pub value: Expr,
    pub name: Option<String>,
}

impl Item {
    pub fn new(column: &Column, name: impl Into<Option<String>>) -> Item {
        Item { value: Expr::column(column), name: name.into() }
    }
}

fn position(items: &[Item], column: &Column) -> Option<usize> {
    items.iter().position(|item| item.value.as_column() == Some(column))
}

impl Printer<'_> {
    /// What the block selects if nobody asks for anything else: its list, or `*`, or what is needed above.
    pub(super) fn natural_items(&self, block: &Block) -> Vec<Item> {
        let star = block.star.iter().flatten();
        let in_star: ColumnSet = star.clone().map(|(column, _)| column).collect();
        let uses_star = block.alias.is_some() && block.needed.iter().all(|column| in_star.contains(column));
        let columns: Vec<&Column> = match &block.listed {
            Some(listed) => listed.iter().collect(),
            None if uses_star && block.star.is_some() => star.map(|(column, _)| column).collect(),
            None => block.needed.iter().collect(),
        };
        let names = self
            .names
            .distinct(columns.iter().map(|column| self.name_in_from(column).unwrap_or(column.name())));
        columns.into_iter().zip(names).map(|(column, name)| Item::new(column, name)).collect()
    }

    /// A new block that reads `block` as a derived table.
    pub(super) fn derive(&mut self, block: Block) -> Block {
        let items = self.natural_items(&block);
        self.derive_with(block, items, "")
    }

    /// Items that are not columns are left for the caller to refer to. `keyword` goes before the table.
    pub(super) fn derive_with(&mut self, mut block: Block, items: Vec<Item>, keyword: &str) -> Block {
        let alias = block.alias.take().unwrap_or_else(|| self.names.new_alias());
        let needed = block.needed.clone();
        let query = layout::parenthesized(&self.select(block, &items));
        let mut star = Vec::new();
        for Item { value, name } in &items {
            if let Some((column, name)) = value.as_column().zip(name.as_ref()) {
                self.refer(column, &alias, name);
                star.push((column.clone(), name.clone()));
            }
        }
        Block {
            from: Some(From::Table(format!("{keyword}{query} AS {}", self.target.name(&alias)))),
            star: (star.len() == items.len() && !star.is_empty()).then_some(star),
            alias: Some(alias),
            needed,
            ..Block::default()
        }
    }

    /// A block to which conditions and a select list can be added.
    pub(super) fn opened(&mut self, block: Block) -> Block {
        if block.is_open() { block } else { self.derive(block) }
    }

    /// The block as a query that gives `items`.
    pub(super) fn select(&mut self, mut block: Block, items: &[Item]) -> String {
        if !self.can_select(&block, items) {
            // The order moves out to the new block. A LIMIT keeps a copy, and may sort by what is not needed above.
            let mut order =
                if block.limit.is_none() { std::mem::take(&mut block.order) } else { block.order.clone() };
            order.retain(|key| block.needed.contains(&key.column));
            block = Block { order, casts_numbers: block.casts_numbers, ..self.derive(block) };
        }
        let mut clauses = Vec::new();
        if !block.with.is_empty() {
            let recursive = if block.with.iter().any(|query| query.is_recursive) { "RECURSIVE " } else { "" };
            let queries: Vec<&str> = block.with.iter().map(|query| query.text.as_str()).collect();
            clauses.push(format!("WITH {recursive}{}", queries.join(",\n")));
        }
        match block.union.take() {
            Some(branches) => {
                clauses.push(self.union(branches, block.listed.as_deref().unwrap_or_default(), items))
            }
            None => clauses.extend(self.clauses(&block, items)),
        }
        let keys: Vec<String> = block.order.iter().filter_map(|key| self.sort_key(key, items)).collect();
        clauses.extend((!keys.is_empty()).then(|| layout::listed("ORDER BY", &keys)));
        if let Some((offset, fetch)) = block.limit {
            // In Spark the two together must fit an INTEGER.
            let most = if self.target.is_spark() { i32::MAX as u64 } else { i64::MAX as u64 };
            let offset = offset.min(most);
            let most_fetched = if self.target.is_spark() { most - offset } else { most };
            clauses.extend(fetch.map(|fetch| format!("LIMIT {}", fetch.min(most_fetched))));
            clauses.extend((offset > 0).then(|| format!("OFFSET {offset}")));
        }
        clauses.join("\n")
    }

    fn can_select(&self, block: &Block, items: &[Item]) -> bool {
        let mut selected = ColumnSet::new();
        for Item { value, .. } in items {
            match value.as_column() {
                Some(column) if selected.contains(column) && self.is_single_use(value) => return false,
                Some(column) => selected.insert(column),
                None if !block.is_open() => return false,
                None => {}
            }
        }
        let listed: ColumnSet = block.listed.iter().flatten().collect();
        let sorts_by_selected = block.order.iter().all(|key| selected.contains(&key.column));
        let is_own = selected.is_subset(&listed);
        (!block.compares_rows() || selected == listed)
            && (block.union.is_none() || (sorts_by_selected && is_own))
    }

    fn clauses(&self, block: &Block, items: &[Item]) -> Vec<String> {
        let keyword = if block.distinct { "SELECT DISTINCT" } else { "SELECT" };
        let mut clauses = vec![layout::listed(keyword, &self.select_list(block, items))];
        clauses.extend(block.from.as_ref().map(From::clause));
        clauses.extend((!block.filter.is_empty()).then(|| conjunction("WHERE", &block.filter)));
        if let Some(grouping) = &block.grouping {
            let shows_aggregate =
                items.iter().any(|item| item.value.columns().intersects(&grouping.aggregates));
            if !grouping.keys.is_empty() {
                clauses.push(layout::listed("GROUP BY", &grouping.keys));
            } else if !shows_aggregate && !self.target.is_spark() {
                clauses.push("GROUP BY ()".to_owned());
            } else if !shows_aggregate && grouping.having.is_empty() {
                clauses.push("HAVING count(*) >= 0".to_owned());
            }
            clauses.extend((!grouping.having.is_empty()).then(|| conjunction("HAVING", &grouping.having)));
        }
        clauses
    }

    fn select_list(&self, block: &Block, items: &[Item]) -> Vec<String> {
        let is_as_in_from = |(item, (column, name)): (&Item, &(Column, String))| {
            item.value.as_column() == Some(column) && item.name.as_ref().is_none_or(|own| own == name)
        };
        let typed = |item: &Item| match item.value.ty() {
            ty @ (Type::Decimal { .. } | Type::HugeInt) => {
                Item { value: cast(item.value.clone(), ty), name: item.name.clone() }
            }
            _ => Item { value: item.value.clone(), name: item.name.clone() },
        };
        match &block.star {
            // SQL has no rows without columns.
            _ if items.is_empty() => vec!["1".to_owned()],
            _ if block.casts_numbers => items.iter().map(|item| self.select_item(&typed(item))).collect(),
            Some(star)
                if star.len() == items.len()
                    && star.len() > 1
                    && items.iter().zip(star).all(is_as_in_from) =>
            {
                vec!["*".to_owned()]
            }
            _ => items.iter().map(|item| self.select_item(item)).collect(),
        }
    }

    fn select_item(&self, item: &Item) -> String {
        let text = self.text(&item.value);
        match &item.name {
            Some(name) if !self.keeps_its_name(item) => format!("{text} AS {}", self.target.name(name)),
            _ => text,
        }
    }

    fn keeps_its_name(&self, item: &Item) -> bool {
        let in_from = item.value.as_column().and_then(|column| self.name_in_from(column));
        in_from.is_some() && item.name.as_deref().is_none_or(|name| in_from == Some(name))
    }

    /// None for a constant, which sorts nothing and might be read as a position.
    fn sort_key(&self, key: &SortKey, items: &[Item]) -> Option<String> {
        let definition = self.definitions.get(&key.column);
        let text = match position(items, &key.column) {
            None => definition.filter(|definition| !definition.is_constant)?.text.clone(),
            Some(index) if self.keeps_its_name(&items[index]) => definition?.text.clone(),
            Some(index) => {
                let uses = |name: &str| {
                    items
                        .iter()
                        .filter_map(|item| item.name.as_ref())
                        .filter(|own| same_name(own, name))
                        .count()
                };
                let name = items[index].name.as_ref().filter(|name| uses(name) == 1);
                name.map_or_else(|| (index + 1).to_string(), |name| self.target.name(name))
            }
        };
        Some(text + self.target.direction(key.descending, key.nulls_first))
    }

    /// The first branch names the columns.
    fn union(&mut self, branches: Branches, columns: &[Column], items: &[Item]) -> String {
        let index_of = |item: &Item| columns.iter().position(|column| item.value.as_column() == Some(column));
        let picked: Vec<(usize, &Item)> =
            items.iter().filter_map(|item| Some((index_of(item)?, item))).collect();
        let mut queries = Vec::new();
        for (block, own) in branches.blocks {
            let name = |item: &Item| item.name.clone().filter(|_| queries.is_empty());
            let items: Vec<Item> =
                picked.iter().map(|(index, item)| Item::new(&own[*index], name(item))).collect();
            let is_simple = block.with.is_empty() && block.union.is_none() && block.limit.is_none();
            let query = self.select(block, &items);
            queries.push(if is_simple { query } else { layout::parenthesized(&query) });
        }
        queries.join(&format!("\n{}{}\n", branches.keyword, if branches.all { " ALL" } else { "" }))
    }
}
