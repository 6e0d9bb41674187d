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
	if value = value[skipSpace(value, 0):]; at(value, 0) != '{' {
		return members, false
	}
	for key, member := range children(value) {
		name, _ := Decode(key, arena)
		members = append(members, Member{Key: key, Value: member, Name: name})
	}
	return members, true
}
