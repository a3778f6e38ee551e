//! Markdown tables, and the targets that figures are held to.

use std::fmt;

pub struct Table(Vec<Vec<String>>);

impl Table {
    pub fn new(columns: impl IntoIterator<Item = impl ToString>) -> Self {
        let mut table = Self(Vec::new());
        table.row(columns);
        table
    }

    /// For [`Table::check`].
    pub fn of_targets() -> Self {
        Self::new(["What", "Figure", "Target", "Result"])
    }

    pub fn row(&mut self, cells: impl IntoIterator<Item = impl ToString>) {
        let cells = cells.into_iter().map(|cell| cell.to_string());
        self.0
            .push(cells.map(|cell| cell.replace('|', "\\|")).collect());
    }

    pub fn check(&mut self, what: impl ToString, figure: f64, unit: &str, target: Target) {
        let [bound, result] = target.judge(figure, unit);
        self.row([what.to_string(), number(figure) + unit, bound, result]);
    }

    /// Prints nothing if there are no rows.
    pub fn print(&self, caption: &str) {
        if self.0.len() > 1 {
            println!("\n{caption}\n\n{self}");
        }
    }
}

impl fmt::Display for Table {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let width = |column: usize| {
            let lengths = self.0.iter().map(|row| row[column].chars().count());
            lengths.fold(3, usize::max)
        };
        let widths: Vec<_> = (0..self.0[0].len()).map(width).collect();
        let mut rule: Vec<_> = widths.iter().map(|it| "-".repeat(it - 1) + ":").collect();
        rule[0] = "-".repeat(widths[0]);
        for (index, row) in [&self.0[0], &rule]
            .into_iter()
            .chain(&self.0[1..])
            .enumerate()
        {
            let start = if index == 0 { "" } else { "\n" };
            write!(formatter, "{start}| {:1$} |", row[0], widths[0])?;
            for (cell, width) in row.iter().zip(&widths).skip(1) {
                write!(formatter, " {cell:>width$} |")?;
            }
        }
        Ok(())
    }
}

#[derive(Clone, Copy)]
pub enum Target {
    AtLeast(f64),
    AtMost(f64),
    /// The figure is only reported.
    None,
}

impl Target {
    /// The target in words, and whether `figure` meets it.
    pub fn judge(self, figure: f64, unit: &str) -> [String; 2] {
        let (words, bound, is_met) = match self {
            Self::AtLeast(bound) => ("at least", bound, figure >= bound),
            Self::AtMost(bound) => ("at most", bound, figure <= bound),
            Self::None => return ["-".into(), "-".into()],
        };
        let result = match is_met {
            true => "met",
            false if figure.is_nan() => "not measured",
            false => "**missed**",
        };
        [format!("{words} {bound}{unit}"), result.into()]
    }
}

/// To about three digits. What was not measured is not a number, and shows as a dash.
pub fn number(figure: f64) -> String {
    match figure.abs() {
        ..10.0 => format!("{figure:.2}"),
        ..100.0 => format!("{figure:.1}"),
        100.0.. => format!("{figure:.0}"),
        _ => "-".into(),
    }
}

/// A label, then each figure.
pub fn figures(label: impl ToString, figures: impl IntoIterator<Item = f64>) -> Vec<String> {
    let figures = figures.into_iter().map(number);
    std::iter::once(label.to_string()).chain(figures).collect()
}
