package pattern

// lanes are texts that go through the DFA side by side. Each step in a text waits for
// the one before, but the processor can overlap those of different texts.
type lanes struct {
	rows    [4]int32
	rests   [4]string
	states  [4]int
	entries [4]int // the decoder's
}

// testRows is MatchRows by the DFA alone.
func (m *Matcher) testRows(out []bool, texts []string, rows []int32) {
	var l lanes
	// Lanes only read the table. A text that would add to it waits, as that may drop their states.
	start, waiting := int(m.start(0)), m.waiting[:0]
	enter := func(i int) {
		l.rows[i], l.rests[i], l.states[i], l.entries[i] = rows[0], texts[rows[0]], start, 0
		rows = rows[1:]
	}
	if len(rows) > 2*len(l.rows) {
		for i := range l.rows {
			enter(i)
		}
		for len(rows) >= len(l.rows) {
			l.follow(m.dfa.table, m.p.alphabet.decoder)
			for i, state := range &l.states {
				if state > unknown && l.rests[i] != "" {
					continue
				}
				if state > unknown {
					state = int(m.dfa.table[state+endColumn])
				}
				if out[l.rows[i]] = state == matched; state == unknown || l.entries[i]&rowMask != 0 {
					waiting = append(waiting, l.rows[i])
				}
				enter(i)
			}
		}
		waiting = append(waiting, l.rows[:]...)
	}
	m.waiting = append(waiting, rows...)
	for _, row := range m.waiting {
		out[row] = m.test(texts[row], 0)
	}
}

// follow goes on until a text ends, or takes a transition that leads to no state.
func (l *lanes) follow(table []int32, decoder decoder) {
	n := min(len(l.rests[0]), len(l.rests[1]), len(l.rests[2]), len(l.rests[3]))
	a, b, c, d := l.rests[0][:n], l.rests[1][:n], l.rests[2][:n], l.rests[3][:n]
	step := func(i int, next byte) int {
		entry := int(decoder[l.entries[i]&rowMask+int(next)])
		state := int(table[l.states[i]+int(uint8(entry))])
		l.entries[i], l.states[i] = entry, state
		return state - 1
	}
	at := 0
	for ended := 0; at < n && ended >= 0; at++ {
		ended = step(0, a[at]) | step(1, b[at]) | step(2, c[at]) | step(3, d[at])
	}
	for i := range l.rests {
		l.rests[i] = l.rests[i][at:]
	}
}
