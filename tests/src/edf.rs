/// One signal of [`edf`].
#[derive(Debug, Clone)]
pub struct EdfSignal {
    /// Its label.
    pub name: &'static str,
    /// Its physical unit.
    pub unit: &'static str,
    /// The physical value of the digital maximum, 1,000. Zero makes a dummy channel with no range.
    pub top: f64,
    /// Its digital values, an equal share in each record.
    pub values: Vec<i16>,
}

/// An EDF+ file with a record of one second at each of `starts`. Each annotation is an onset, a
/// duration and a text.
pub fn edf(signals: &[EdfSignal], starts: &[u32], annotations: &[(f64, f64, &str)]) -> Vec<u8> {
    let lists: String = annotations
        .iter()
        .map(|(onset, length, text)| format!("+{onset}\x15{length}\x14{text}\x14\0"))
        .collect();
    let room = lists.len() / 2 + 10;
    let records = starts.len();
    let count = signals.len() + 1;
    let kind = if starts.iter().copied().eq(0..records as u32) { "EDF+C" } else { "EDF+D" };
    let mut text = format!(
        "{:8}{:80}{:80}01.01.2000.00.00{:<8}{kind:44}{records:<8}{:<8}{count:<4}",
        "0",
        "X X X X",
        "Startdate X X X X",
        256 * (count + 1),
        1
    );
    let fields = |name: &str, unit: &str, top: f64, most: i32, samples: usize| {
        [
            format!("{name:16}"),
            " ".repeat(80),
            format!("{unit:8}"),
            format!("{:<8}{top:<8}{:<8}{most:<8}", -top, -most),
            " ".repeat(80),
            format!("{samples:<8}"),
            " ".repeat(32),
        ]
    };
    let own = signals.iter().map(|s| {
        fields(s.name, s.unit, s.top, if s.top == 0.0 { 0 } else { 1000 }, s.values.len() / records)
    });
    let all: Vec<_> = own.chain([fields("EDF Annotations", "", 1.0, 32_767, room)]).collect();
    for field in 0..7 {
        // The four limits of the range are stored one after another, each for all signals.
        let parts = if field == 3 { 4 } else { 1 };
        for part in 0..parts {
            text.extend(all.iter().map(|f| &f[field][part * 8..][..f[field].len() / parts]));
        }
    }
    let mut bytes = text.into_bytes();
    for (index, start) in starts.iter().enumerate() {
        for EdfSignal { values, .. } in signals {
            bytes.extend(
                values[index * values.len() / records..][..values.len() / records]
                    .iter()
                    .flat_map(|v| v.to_le_bytes()),
            );
        }
        let end = bytes.len() + 2 * room;
        bytes.extend(format!("+{start}\x14\x14\0{}", if index == 0 { &lists } else { "" }).bytes());
        bytes.resize(end, 0);
    }
    bytes
}
