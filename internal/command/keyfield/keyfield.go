// Package keyfield does with keys what Hadoop's partitioners and its
// KeyFieldBasedComparator do, oddities included.
package keyfield

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"mrx/internal/job"
)

// Spec is the stretches of a key that count.
type Spec struct {
	separator string
	stretches []stretch
}

// stretch is one -k. Fields and characters count from 1; an end of 0 is open.
type stretch struct {
	field, char, endField, endChar int
	numeric, reverse               bool
}

// Parse reads options such as "-k1,2 -k3nr". As in Hadoop, unknown words are passed over.
func Parse(fields job.KeyFields) (*Spec, error) {
	s := &Spec{separator: fields.Separator}
	whole := stretch{field: 1, char: 1}
	words := strings.Fields(fields.Options)
	for i := 0; i < len(words); i++ {
		switch word := words[i]; {
		case word == "-n" || word == "-r" || word == "-nr":
			whole.mark(word)
		case word == "-k" && i+1 == len(words):
		case strings.HasPrefix(word, "-k"):
			word = word[2:]
			if word == "" {
				i++
				word = words[i]
			}
			k, err := parseStretch(word)
			if err != nil {
				return nil, err
			}
			s.stretches = append(s.stretches, k)
		}
	}
	for i := range s.stretches {
		if k := &s.stretches[i]; !k.numeric && !k.reverse {
			k.numeric, k.reverse = whole.numeric, whole.reverse
		}
	}
	if s.stretches == nil && fields.Options != "" {
		s.stretches = []stretch{whole}
	}
	return s, nil
}

func (k *stretch) mark(letters string) {
	k.numeric = k.numeric || strings.Contains(letters, "n")
	k.reverse = k.reverse || strings.Contains(letters, "r")
}

func parseStretch(text string) (k stretch, _ error) {
	const place = `(\d{1,9})(?:\.(\d{1,9}))?[nr]*`
	found := regexp.MustCompile(`^` + place + `(?:,` + place + `)?$`).FindStringSubmatch(text)
	if found != nil {
		k.char = 1
		for i, p := range []*int{&k.field, &k.char, &k.endField, &k.endChar} {
			if n, err := strconv.Atoi(found[i+1]); err == nil {
				*p = n
			}
		}
	}
	if k.field < 1 || k.char < 1 {
		return k, fmt.Errorf("-k%s is not -kF[.C][nr][,F[.C][nr]], counted from 1", text)
	}
	k.mark(text)
	return k, nil
}

// field returns where field n starts and ends. Hadoop steps over one byte of a
// separator but counts all of it, so a longer one shifts the later fields.
func (s *Spec) field(key string, n int) (start, end int, found bool) {
	for ; ; n-- {
		length := strings.Index(key, s.separator)
		switch {
		case n == 1 && length < 0:
			return start, start + len(key), true
		case n == 1:
			return start, start + length, true
		case length < 0 || key == "":
			return 0, 0, false
		}
		start, key = start+length+len(s.separator), key[length+1:]
	}
}

// cut returns a stretch of key, or false if the key does not reach its start.
func (s *Spec) cut(key string, k stretch) (string, bool) {
	start, _, found := s.field(key, k.field)
	start += k.char - 1
	if !found || start >= len(key) {
		return "", false
	}
	end := len(key)
	if k.endField > 0 {
		if from, to, found := s.field(key, k.endField); found && k.endChar > 0 {
			end = min(end, from+k.endChar)
		} else if found {
			end = min(end, to)
		}
	}
	return key[start:max(start, end)], true
}
