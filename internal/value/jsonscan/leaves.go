package jsonscan

import (
	"github.com/valyala/fastjson"

	"mrx/internal/base/word"
	"mrx/internal/value/column"
)

// Leaves takes whole records apart, on one goroutine.
type Leaves struct {
	parser fastjson.Parser
	path   []byte
	arena  column.Arena
	found  map[string]string
}

// Of returns, by their paths, the values of a valid record that are not objects:
// a string unescaped, null as nothing, and an array as its JSON. Of duplicate keys
// the last counts. The result is valid until the next call.
func (l *Leaves) Of(record string) (map[string]string, error) {
	value, err := l.parser.Parse(record)
	if err != nil {
		return nil, err
	}
	if l.found == nil {
		l.found = map[string]string{}
	}
	clear(l.found)
	l.arena.Reset()
	l.walk(value)
	return l.found, nil
}

func (l *Leaves) walk(value *fastjson.Value) {
	switch value.Type() {
	case fastjson.TypeObject:
		parent := len(l.path)
		value.GetObject().Visit(func(key []byte, member *fastjson.Value) {
			if parent > 0 {
				l.path = append(l.path, '.')
			}
			l.path = append(l.path, key...)
			l.walk(member)
			l.path = l.path[:parent]
		})
	case fastjson.TypeNull:
		l.found[l.arena.Copy(word.String(l.path))] = ""
	case fastjson.TypeString:
		l.found[l.arena.Copy(word.String(l.path))] = word.String(value.GetStringBytes())
	default:
		path := l.arena.Copy(word.String(l.path))
		l.found[path] = l.arena.Keep(value.MarshalTo(l.arena.Tail(32)))
	}
}
