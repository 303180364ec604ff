//! Rows in which each cell names its column, as Arduino's plotter takes them: `emg1:12,emg2:-3`.

/// Each name in `line` with its value, if it is such a row.
pub(super) fn pairs(line: &str) -> Option<Vec<(&str, &str)>> {
    let is_separator = |c: char| ", \t;".contains(c);
    let mut pairs = Vec::new();
    let mut rest = line.trim_matches(is_separator);
    while !rest.is_empty() {
        let (name, after) = rest.split_once(':')?;
        let after = after.trim_start_matches(' ');
        let (value, after) = after.split_once(is_separator).unwrap_or((after, ""));
        let is_name = name.starts_with(char::is_alphabetic) && !name.contains([',', '\t', ';']);
        if !is_name || value.parse::<f64>().is_err() {
            return None;
        }
        pairs.push((name.trim(), value));
        rest = after.trim_start_matches(is_separator);
    }
    (!pairs.is_empty()).then_some(pairs)
}

/// The values in `line`, if it has these `names`.
pub(super) fn values<'a>(line: &'a str, names: &[String]) -> Option<Vec<&'a str>> {
    let (found, values): (Vec<_>, Vec<_>) = pairs(line)?.into_iter().unzip();
    (found == names).then_some(values)
}

/// The names that most of these `lines` have, if they do.
pub(super) fn shared_names(lines: &[&str]) -> Option<Vec<String>> {
    let middle = pairs(lines.get(lines.len() / 2)?).or_else(|| pairs(lines.last()?))?;
    let names = Vec::from_iter(middle.into_iter().map(|(name, _)| name.to_owned()));
    let alike = lines.iter().filter(|line| values(line, &names).is_some()).count();
    (alike > 1 && 2 * alike > lines.len()).then_some(names)
}
