package jsonscan

import "mrx/internal/value/column"

// Member is one key of an object and its value, both as they are written.
type Member struct {
	Key, Value string
	// Name is the text of Key.
	Name string
}

// AppendMembers appends those of a valid value, and reports whether it is an object.
func AppendMembers(members []Member, value string, arena *column.Arena) (_ []Member, isObject bool) {
	i := skipSpace(value, 0)
	if at(value, i) != '{' {
		return members, false
	}
	var sc scanner
	for i = skipSpace(value, i+1); at(value, i) == '"'; {
		keyEnd := skipString(value, i+1)
		start := skipSpace(value, skipSpace(value, keyEnd)+len(":"))
		end := sc.value(value, start, nil, 0)
		name, _ := Decode(value[i:keyEnd], arena)
		members = append(members, Member{Key: value[i:keyEnd], Value: value[start:end], Name: name})
		i = skipSpace(value, skipSpace(value, end)+len(","))
	}
	return members, true
}
