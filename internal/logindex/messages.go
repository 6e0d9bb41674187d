package logindex

import (
	"context"
	"slices"

	"mrx/internal/base/word"
	"mrx/internal/logindex/query"
	"mrx/internal/value/logline"
)

// messages writes the hits in a container's log with the other lines of their
// messages. A partial line alone would be joined with whatever was found next.
type messages struct {
	*walker
	written map[string]position // the last line, by stream
}

// findMessages has hits written as whole messages, if any message of the log has several lines.
func (r *searcher) findMessages(ctx context.Context) error {
	s := Search{Limit: 1, Memory: r.Memory}
	s.Query.AddAnyOf([]query.Term{{Text: "stdout p"}, {Text: "stderr p"}})
	finder := r.ix.newSearcher(ctx, s)
	finder.walker, finder.request.log = nil, r.request.log
	if err := finder.run(); err != nil || finder.found == 0 {
		return err
	}
	r.messages = &messages{newWalker(ctx, r.ix, &r.Search), map[string]position{}}
	return nil
}

func (m *messages) partAt(at position) (stream string, partial bool) {
	return logline.CRIPart(word.String(m.line(at).text))
}

// neighbour returns the nearest line of a stream in a direction, and whether it is partial.
func (m *messages) neighbour(at position, direction int, stream string) (_ position, partial, found bool) {
	for range logline.MostInterleaved {
		if at, found = m.step(at, direction); !found {
			break
		}
		if other, partial := m.partAt(at); other == stream {
			return at, partial, true
		}
	}
	return 0, false, false
}

// write prints the message that a hit is part of, unless an earlier hit was in it too.
func (m *messages) write(hit position, p *printer) error {
	stream, goesOn := m.partAt(hit)
	if last, begun := m.written[stream]; begun && hit <= last {
		return m.err
	}
	lines := []position{hit}
	for stream != "" {
		at, partial, _ := m.neighbour(lines[len(lines)-1], backward, stream)
		if !partial {
			break
		}
		lines = append(lines, at)
	}
	slices.Reverse(lines)
	for goesOn {
		at, partial, found := m.neighbour(lines[len(lines)-1], forward, stream)
		goesOn = partial
		if found {
			lines = append(lines, at)
		}
	}
	m.written[stream] = lines[len(lines)-1]
	for _, at := range lines {
		if err := p.line("", m.line(at).text, true); err != nil {
			return err
		}
	}
	return m.err
}
