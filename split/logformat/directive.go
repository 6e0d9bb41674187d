package logformat

import (
	"errors"
	"regexp"
	"strings"
	"sync"
)

const (
	singleQuoted = `'(?:[^'\\]|\\.)*'`
	doubleQuoted = `"(?:[^"\\]|\\.)*"`
)

var (
	// nginx joins the pieces after the format's name and options.
	nginxDirective = lazily(`(?s)^log_format\s+\S+\s+(?:escape=\w+\s+)?(.*)$`)
	nginxPiece     = lazily(singleQuoted + `|` + doubleQuoted + `|#.*|;|[^\s;]+`)
	// Without the directive's name, only single quotes cannot be the log's own.
	nginxPieces     = lazily(`^(?:` + singleQuoted + `\s*)+;?$`)
	apacheDirective = lazily(`^(?:(?i:LogFormat)|(?i:CustomLog)\s+(?:` + doubleQuoted + `|\S+))\s+(` + doubleQuoted + `)`)
	apacheArgument  = lazily(`^("%(?:[^"\\]|\\.)* (?:[^"\\]|\\.)*")(?:\s+\w+)?$`)

	unescape = strings.NewReplacer(`\"`, `"`, `\'`, `'`, `\\`, `\`, `\t`, "\t", "\\\n", "")
)

// lazily spares the start of every job the compiling of a pattern that few need.
func lazily(source string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(source) })
}

// unwrap takes a format out of its directive, quotes and escapes.
func unwrap(source string) (string, error) {
	const longest = 16 << 10
	if len(source) > longest {
		return "", errors.New("it is longer than 16 KB")
	}
	format, bare := source, strings.TrimSpace(strings.ReplaceAll(source, "\\\n", ""))
	if m := nginxDirective().FindStringSubmatch(bare); m != nil {
		format = joinPieces(m[1])
	} else if nginxPieces().MatchString(bare) {
		format = joinPieces(bare)
	}
	for _, re := range []*regexp.Regexp{apacheDirective(), apacheArgument()} {
		if m := re.FindStringSubmatch(bare); m != nil {
			format = m[1][1 : len(m[1])-1]
		}
	}
	format = strings.TrimRight(unescape.Replace(format), "\r\n")
	if strings.Contains(format, "\n") {
		return "", errors.New("it has a line break; give the whole directive, from log_format or LogFormat on")
	}
	return format, nil
}

func joinPieces(arguments string) string {
	var format strings.Builder
	for _, piece := range nginxPiece().FindAllString(arguments, -1) {
		switch first := piece[0]; {
		case first == ';':
			return format.String()
		case first == '#':
		case (first == '"' || first == '\'') && len(piece) > 1 && piece[len(piece)-1] == first:
			format.WriteString(piece[1 : len(piece)-1])
		default:
			format.WriteString(piece)
		}
	}
	return format.String()
}
