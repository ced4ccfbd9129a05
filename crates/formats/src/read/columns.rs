//! Finding the header of a table, and its columns of strings and labels.

use automata::Classes;
use rustc_hash::FxHashMap;

use super::fields::Fields;
use super::lines::Lines;
use super::rows::Request;
use super::table::Layout;
use super::{Column, Format};
use crate::{ReadError, quoted};

/// Names of columns, in lower case and without separators. An earlier group beats a later one.
type Names = [&'static str];
const STRING: &Names = &[
    "string strings",
    "text word words sequence sequences seq trace traces input str sentence",
    "name surname domain url pattern sample example data value events symbols x",
];
const LABEL: &Names = &[
    "label labels",
    "class classes target category accept accepted accepting ttype verdict",
    "type output outcome result tag language y",
];
const TRACE: &Names = &["id", "traceid caseid sessionid case session"];
const SYMBOL: &Names = &["symb", "symbol event eventid activity action"];
/// Columns that number the rows; pandas and R leave theirs without a name.
const SERIAL: &Names = &["id index row no unnamed0"];

/// The rows looked at.
const ROWS: usize = 5_000;
/// The most rows of title above a header.
const TITLE_ROWS: usize = 20;
/// A label that stands only in the first row may be a name, if the one other label occurs this
/// often, or if each of several does.
const USUAL_LABEL: [usize; 2] = [10, 2];

/// The first rows of a file, split at one delimiter.
pub(super) struct Preview<'a> {
    request: Request<'a>,
    delimiter: u8,
    header: Option<Fields>,
    /// The rows below the header.
    rows: Vec<Fields>,
    /// What ended the rows early.
    pub(super) fault: Option<ReadError>,
}

impl<'a> Preview<'a> {
    pub(super) fn new(lines: &Lines, delimiter: u8, request: Request<'a>) -> Self {
        let (mut ahead, mut fields) = (lines.preview(), Fields::default());
        let mut preview = Self { request, delimiter, header: None, rows: Vec::new(), fault: None };
        while preview.rows.len() < ROWS {
            match fields.read(&mut ahead, delimiter, preview.rows.last().map_or(0, Fields::len)) {
                Ok(true) => preview.rows.push(fields.clone()),
                outcome => {
                    preview.fault = outcome.err();
                    break;
                }
            }
        }
        if let Some(row) = preview.header_row() {
            preview.header = preview.rows.drain(..=row).next_back();
        }
        preview
    }

    /// How well the delimiter fits, by signs from the surest down.
    pub(super) fn fitness(&self) -> impl Ord + use<> {
        let (width, names) =
            (self.width(), self.names().filter(|name| self.is_known(name)).count());
        let is_table = width > 1;
        let is_named_list = names > 0 && !self.request.labelled;
        // One faulty row must not hand the file to a delimiter that stands within its strings.
        let mostly_even = 10 * self.even_rows() >= 9 * self.rows.len().saturating_sub(1);
        let is_tab = self.delimiter == b'\t';
        (is_named_list, is_table, names, mostly_even, is_tab, width == 2, self.has_labels())
    }

    /// The number of columns: the header's, or else the commonest.
    pub(super) fn width(&self) -> usize {
        self.header.as_ref().map_or_else(|| commonest_width(&self.rows), Fields::len)
    }

    pub(super) fn has_header(&self) -> bool {
        self.header.is_some()
    }

    pub(super) fn first_line(&self) -> u64 {
        self.header.as_ref().or(self.rows.first()).map_or(1, |row| row.line)
    }

    /// Whether the lines are whole strings, in which the delimiter is at most a symbol.
    pub(super) fn is_list(&self) -> bool {
        let delimiter = char::from(self.delimiter);
        let is_symbol = self.request.model.is_some_and(|(alphabet, _)| {
            alphabet.tokens().iter().any(|token| token.contains(delimiter))
        });
        self.width() < 2 || (is_symbol || self.even_rows() < self.rows.len()) && !self.has_labels()
    }

    pub(super) fn layout(&self) -> Result<Layout, String> {
        let options = self.request.options;
        let mut string = self.chosen(options.string_column.as_ref(), "--string-column")?;
        let mut label = self.chosen(options.label_column.as_ref(), "--label-column")?;
        let trace = self.trace_column(string)?;
        if string.is_none() {
            let names = if trace.is_some() { SYMBOL } else { STRING };
            string = self.named(names, label, "--string-column")?;
        }
        if label.is_none() {
            let named = self.named(LABEL, string, "--label-column");
            label = if self.request.labelled { named? } else { named.unwrap_or(None) };
        }
        // Names such as "value" and "domain" are also given to labels.
        let is_vague = |column: usize| {
            self.names().nth(column).and_then(|name| rank(name, STRING)) == Some(STRING.len() - 1)
        };
        let by_vague_name =
            options.string_column.is_none() && label.is_none() && string.is_some_and(is_vague);
        let (mut string, mut label) = self.complete(string, label, trace)?;
        if let Some(other) = label
            && by_vague_name
            && self.label_among(string, other) == Some(string)
        {
            if !self.holds_labels(string, &self.rows) {
                return Err("the column named like strings looks like labels; use --string-column"
                    .to_owned());
            }
            (string, label) = (other, Some(string));
        }
        if Some(string) == label {
            return Err("--string-column and --label-column name the same column".to_owned());
        }
        let mut header = self.header.clone();
        if let (None, None, Some(label)) = (&header, options.header, label) {
            header = self.unknown_header(label)?;
        }
        let label = label.filter(|_| self.request.labelled);
        Ok(Layout { delimiter: self.delimiter, width: self.width(), header, string, label, trace })
    }

    fn even_rows(&self) -> usize {
        let width = self.width();
        self.rows.iter().filter(|row| row.len() == width).count()
    }

    fn has_labels(&self) -> bool {
        (0..self.width()).any(|column| self.holds_labels(column, &self.rows))
    }

    /// The row that names the columns: the first, or the first below a title.
    fn header_row(&self) -> Option<usize> {
        let (header, width) = (self.request.options.header, commonest_width(&self.rows));
        let cells = |row: &Fields| row.iter().filter(|cell| !cell.is_empty()).count();
        let known = |row: &Fields| row.iter().filter(|cell| self.is_known(cell)).count();
        let top = &self.rows[..self.rows.len().min(TITLE_ROWS)];
        // A title has fewer cells than the header below it.
        let below_title = |&at: &usize| top[..at].iter().all(|row| cells(row) < cells(&top[at]));
        let full = top.iter().position(|row| cells(row) >= width.min(2));
        let is_header = |at: usize| {
            let (row, below) = (&top[at], &top[at + 1..]);
            // A string may happen to be "name" or "text", but then its label is a label.
            let is_value = |(column, cell): (usize, &str)| {
                !cell.is_empty() && below.iter().any(|other| other.get(column) == cell)
                    || Classes::verdict(cell).is_some()
                    || self.request.model.is_some_and(|(_, classes)| classes.find(cell).is_some())
            };
            let is_lone_name =
                cells(row) == 1 && row.iter().any(|cell| rank(cell, STRING).is_some());
            let is_plain =
                row.iter().any(|cell| rank(cell, LABEL) == Some(0) || self.is_asked_for(cell));
            match known(row) {
                0 => false,
                1 if width == 1 => is_lone_name && row.line == 1 && self.may_be_name(row.get(0)),
                1 => {
                    let named = row.iter().any(|cell| cell.len() > 1 && self.is_known(cell));
                    let is_data = || row.iter().enumerate().any(is_value);
                    full == Some(at) && (is_plain || named && !is_data())
                }
                // So may both be x and y, or x and accept.
                _ => {
                    let recurs = |(column, cell): (usize, &str)| {
                        below
                            .iter()
                            .any(|other| other.get(column) == cell && !other.iter().eq(row.iter()))
                    };
                    let is_label = |cell: (usize, &str)| {
                        cell.1 == "y" && is_value(cell)
                            || row.iter().any(|cell| cell == "x")
                                && Classes::verdict(cell.1).is_some()
                                && recurs(cell)
                    };
                    !row.iter().enumerate().any(is_label)
                }
            }
        };
        match header {
            Some(false) => None,
            _ => (0..top.len())
                .filter(below_title)
                .find(|&at| is_header(at))
                .or(full.filter(|_| header == Some(true))),
        }
    }

    /// In a list for a model, `x` is a string rather than a name if it is one of the symbols.
    fn may_be_name(&self, cell: &str) -> bool {
        self.request.model.map_or(cell.len() > 1, |(alphabet, _)| alphabet.symbol(cell).is_none())
    }

    /// The first row, if its label shows it to be a header of unknown names.
    fn unknown_header(&self, label: usize) -> Result<Option<Fields>, String> {
        let Some((first, rest)) = self.rows.split_first() else { return Ok(None) };
        let (name, counts) = (first.get(label), value_counts(rest, label));
        let least = USUAL_LABEL[usize::from(counts.len() > 1)];
        let usual = !counts.is_empty() && counts.values().all(|&count| count >= least);
        let is_word = name.contains(char::is_alphabetic) && name.parse::<f64>().is_err();
        if name.is_empty() || counts.contains_key(name) || self.is_label(name) {
            Ok(None)
        } else if counts.len() > 1 && self.holds_labels(label, rest) && is_word {
            Ok(Some(first.clone()))
        } else if usual {
            let name = quoted(name);
            Err(format!("is {name} a label or a column's name? Say --header no or --header yes"))
        } else {
            Ok(None)
        }
    }

    /// The column that groups events into traces, if a row is an event.
    fn trace_column(&self, string: Option<usize>) -> Result<Option<usize>, String> {
        let find = |names| self.best(names, None).first().copied();
        let symbol = find(SYMBOL).filter(|&column| string.is_none_or(|string| string == column));
        let ends_in_id = |&(column, name): &(usize, &str)| {
            name.to_lowercase().ends_with("id") && ![symbol, string].contains(&Some(column))
        };
        let trace = find(TRACE).or_else(|| Some(self.names().enumerate().find(ends_in_id)?.0));
        let is_flexfringe = self.names().any(|name| rank(name, SYMBOL) == Some(0));
        // Where no id repeats, a row is a whole trace.
        let repeats = |trace| value_counts(&self.rows, trace).len() < self.rows.len();
        let whole_strings = self.names().any(|name| rank(name, STRING) == Some(0));
        match self.request.options.format {
            Some(Format::Events) if trace.is_none() => {
                Err("a table of events needs a header with a column \"id\"".to_owned())
            }
            Some(Format::Events) => Ok(trace),
            _ => Ok(trace.filter(|&trace| {
                symbol.is_some() && !whole_strings && (is_flexfringe || repeats(trace))
            })),
        }
    }

    /// Settles the columns that neither a flag nor a name has.
    fn complete(
        &self,
        string: Option<usize>,
        label: Option<usize>,
        trace: Option<usize>,
    ) -> Result<(usize, Option<usize>), String> {
        let width = self.width();
        let is_serial = |column| {
            let name = self.header.as_ref().map(|header| header.get(column));
            let numbers = || self.rows.iter().map(|row| row.get(column).parse::<usize>());
            let counts_up =
                |first| self.rows.len() > 2 && numbers().zip(first..).all(|(n, at)| n == Ok(at));
            let is_named = name.map(|name| name.is_empty() || rank(name, SERIAL).is_some());
            if width > 2 || width == 2 && !self.request.labelled && !self.has_labels() {
                is_named.unwrap_or_else(|| counts_up(0) || counts_up(1))
            } else {
                // Beside labels alone, ids may be the strings, unless they number rows or traces.
                width == 2 && is_named == Some(true) && self.numbers_runs(column)
            }
        };
        let is_blank =
            |column| column > 1 && self.rows.iter().all(|row| row.get(column).is_empty());
        let free: Vec<usize> = (0..width)
            .filter(|&column| ![string, label, trace].contains(&Some(column)))
            .filter(|&column| !is_serial(column) && !is_blank(column))
            .collect();
        let unclear = |what: &str, flags: &str| {
            let first = self.header.as_ref().or(self.rows.first());
            let cells = first.into_iter().flat_map(Fields::iter).take(8).zip(1..);
            let cells: Vec<_> = cells.map(|(cell, at)| format!("{at} {}", quoted(cell))).collect();
            Err(format!("cannot tell {what} (columns: {}); use {flags}", cells.join(", ")))
        };
        match (string, label, &free[..]) {
            (Some(string), Some(_), _) => Ok((string, label)),
            (Some(string), None, &[label]) => Ok((string, Some(label))),
            (Some(string), None, _) if !self.request.labelled => Ok((string, None)),
            (Some(_), None, _) => unclear("which column holds the labels", "--label-column"),
            (None, _, &[string]) if label.is_some() || !self.request.labelled => {
                Ok((string, label))
            }
            (None, None, &[left, right]) => match self.label_among(left, right) {
                Some(label) => Ok((left + right - label, Some(label))),
                None => {
                    unclear("which column holds the strings", "--string-column or --format lines")
                }
            },
            (None, None, _) if self.request.labelled => {
                unclear("the strings from the labels", "--string-column and --label-column")
            }
            (None, ..) => unclear("which column holds the strings", "--string-column"),
        }
    }

    /// Whether `column` gives runs of rows three or more numbers, each one above the last.
    fn numbers_runs(&self, column: usize) -> bool {
        let mut numbers: Vec<_> =
            self.rows.iter().map(|row| row.get(column).parse::<u32>().ok()).collect();
        numbers.dedup();
        let follows =
            |[a, b]: &[Option<u32>; 2]| a.zip(*b).is_some_and(|(a, b)| b.wrapping_sub(a) == 1);
        numbers.len() > 2 && numbers.array_windows().all(follows)
    }

    /// Of two columns, the one of labels: by its values, or as the one that varies less.
    fn label_among(&self, left: usize, right: usize) -> Option<usize> {
        // The first row may be a header of unknown names.
        let rows = &self.rows[usize::from(self.rows.len() > 2)..];
        let variety = |column| value_counts(rows, column).len();
        if self.holds_labels(right, rows) {
            Some(right)
        } else if self.holds_labels(left, rows) {
            Some(left)
        } else if self.request.labelled {
            Some(if variety(left) < variety(right) { left } else { right })
        } else {
            // A file for prediction need have no labels, and its strings may repeat.
            let mostly_labels = |&column: &usize| {
                2 * rows.iter().filter(|row| self.is_label(row.get(column))).count() > rows.len()
            };
            [right, left].into_iter().find(mostly_labels)
        }
    }

    fn holds_labels(&self, column: usize, rows: &[Fields]) -> bool {
        let cells = || rows.iter().map(|row| row.get(column)).filter(|cell| !cell.is_empty());
        cells().next().is_some() && cells().all(|cell| self.is_label(cell))
    }

    fn is_label(&self, cell: &str) -> bool {
        let known = |(_, classes): (_, &Classes)| classes.find(cell).is_some();
        self.request.model.map_or_else(|| Classes::verdict(cell).is_some(), known)
    }

    /// The column that a flag asks for.
    fn chosen(&self, column: Option<&Column>, flag: &str) -> Result<Option<usize>, String> {
        let width = self.width();
        match column {
            None => Ok(None),
            Some(&Column::Number(number)) if (1..=width).contains(&number) => Ok(Some(number - 1)),
            Some(Column::Number(number)) => {
                Err(format!("{flag} is {number}, but the columns are 1 to {width}"))
            }
            Some(Column::Name(name)) => match self.names().position(|cell| same_name(cell, name)) {
                None => Err(format!("{flag} is {}, but no header names it", quoted(name))),
                found => Ok(found),
            },
        }
    }

    /// The column, other than `taken`, with the best of `names`.
    fn named(
        &self,
        names: &Names,
        taken: Option<usize>,
        flag: &str,
    ) -> Result<Option<usize>, String> {
        match (&self.best(names, taken)[..], &self.header) {
            (&[first, second, ..], Some(header)) => {
                let (first, second) = (quoted(header.get(first)), quoted(header.get(second)));
                Err(format!("either {first} or {second} could be meant; choose with {flag}"))
            }
            (best, _) => Ok(best.first().copied()),
        }
    }

    fn best(&self, names: &Names, taken: Option<usize>) -> Vec<usize> {
        let ranks = self.names().enumerate().filter(|&(column, _)| Some(column) != taken);
        let ranks: Vec<_> = ranks.filter_map(|(at, name)| Some((rank(name, names)?, at))).collect();
        let least = ranks.iter().map(|&(rank, _)| rank).min();
        ranks.into_iter().filter(|&(rank, _)| Some(rank) == least).map(|(_, at)| at).collect()
    }

    fn names(&self) -> impl Iterator<Item = &str> {
        self.header.iter().flat_map(Fields::iter)
    }

    fn is_asked_for(&self, cell: &str) -> bool {
        let options = self.request.options;
        let asked = |column: &Column| matches!(column, Column::Name(name) if same_name(cell, name));
        options.string_column.iter().chain(&options.label_column).any(asked)
    }

    fn is_known(&self, cell: &str) -> bool {
        self.is_asked_for(cell)
            || [STRING, LABEL, TRACE, SYMBOL].iter().any(|names| rank(cell, names).is_some())
    }
}

/// The group of `names` that holds `cell`, if one does.
fn rank(cell: &str, names: &Names) -> Option<usize> {
    let cell = cell.to_lowercase();
    let cell = cell.trim_start_matches("ff_").replace([' ', '_', ':'], "");
    names.iter().position(|group| group.split(' ').any(|name| name == cell))
}

fn same_name(cell: &str, name: &str) -> bool {
    cell.trim().to_lowercase() == name.trim().to_lowercase()
}

fn value_counts(rows: &[Fields], column: usize) -> FxHashMap<&str, usize> {
    let mut counts = FxHashMap::default();
    for cell in rows.iter().map(|row| row.get(column)).filter(|cell| !cell.is_empty()) {
        *counts.entry(cell).or_default() += 1;
    }
    counts
}

/// The commonest number of fields; in a tie the nearest to two, as most tables have.
fn commonest_width(rows: &[Fields]) -> usize {
    let mut counts = FxHashMap::<usize, usize>::default();
    rows.iter().for_each(|row| *counts.entry(row.len()).or_default() += 1);
    let key = |&(width, count): &(usize, usize)| (count, width > 1, usize::MAX - width);
    counts.into_iter().max_by_key(key).map_or(1, |(width, _)| width)
}
