package logformat

import (
	"cmp"
	"fmt"
	"strings"
)

// The first branch is the usual way to spell a path with its query.
var nginxVariable = lazily(`\$uri\$is_args\$(?:args|query_string)\b|\$(\w+)|\$\{(\w+)\}`)

// nginxVariables are those of which more is known than their names.
var nginxVariables = map[string]Variable{
	"remote_addr":               {Alias: "ip", kind: token},
	"remote_user":               {Alias: "user"},
	"time_local":                {Alias: "time", spaces: 1},
	"time_iso8601":              {Alias: "time", kind: token},
	"request":                   {kind: request},
	"request_method":            {Alias: "method", kind: token},
	"request_uri":               {Alias: "path", rooted: true},
	"server_protocol":           {Alias: "protocol", kind: token},
	"status":                    {kind: number},
	"body_bytes_sent":           {Alias: "bytes", kind: number},
	"http_referer":              {Alias: "referer"},
	"http_user_agent":           {Alias: "agent"},
	"uri":                       {rooted: true},
	"host":                      {kind: token},
	"http_host":                 {kind: token},
	"server_name":               {kind: token},
	"scheme":                    {kind: token},
	"bytes_sent":                {kind: number},
	"request_length":            {kind: number},
	"request_time":              {kind: number},
	"msec":                      {kind: number},
	"remote_port":               {kind: number},
	"server_port":               {kind: number},
	"http_x_forwarded_for":      {kind: list},
	"proxy_add_x_forwarded_for": {kind: list},
}

func nginxNamed(name string) Variable {
	v := nginxVariables[name]
	v.Name = name
	if strings.HasPrefix(name, "upstream_") {
		v.kind = list
	}
	return v
}

func (t *Template) parseNginx(format string) {
	at := 0
	for _, m := range nginxVariable().FindAllStringSubmatchIndex(format, -1) {
		t.addText(format[at:m[0]])
		if from, to := max(m[2], m[4]), max(m[3], m[5]); from >= 0 {
			t.add(nginxNamed(strings.ToLower(format[from:to])))
		} else {
			t.add(Variable{Name: "path", rooted: true})
		}
		at = m[1]
	}
	t.addText(format[at:])
}

// A directive may have conditions on the status, < or >, and an argument.
var apacheVariable = lazily(`%U%q|%([!\d,<>]*)(?:\{([^}]*)\})?[<>]?(\^t[io]|.?)`)

var apacheVariables = map[string]Variable{
	"h": {Name: "ip", kind: token},
	"a": {Name: "remote_addr", Alias: "ip", kind: token},
	"A": {Name: "server_addr", kind: token},
	"l": {Name: "ident", kind: token},
	"u": {Name: "user"},
	"r": {Name: "request", kind: request},
	"m": {Name: "method", kind: token},
	"U": {Name: "uri", Alias: "path", rooted: true},
	"q": {Name: "query"},
	"H": {Name: "protocol", kind: token},
	"s": {Name: "first_status", Alias: "status", kind: number},
	"b": {Name: "bytes", kind: number},
	"B": {Name: "bytes", kind: number},
	"O": {Name: "bytes_sent", Alias: "bytes", kind: number},
	"I": {Name: "bytes_received", kind: number},
	"S": {Name: "bytes_transferred", kind: number},
	"D": {Name: "micros", kind: number},
	"T": {Name: "seconds", kind: number},
	"v": {Name: "host", kind: token},
	"V": {Name: "server_name", Alias: "host", kind: token},
	"p": {Name: "port", kind: number},
	"P": {Name: "pid", kind: token},
	"k": {Name: "keepalives", kind: number},
	"f": {Name: "filename"},
	"L": {Name: "log_id", kind: token},
	"R": {Name: "handler", kind: token},
	"X": {Name: "connection_status", kind: token},
}

// apachePrefixes start the names of the directives that are named by their arguments, as nginx's variables are.
var apachePrefixes = map[string]string{
	"i": "http_", "o": "sent_http_", "C": "cookie_", "^ti": "trailer_", "^to": "sent_trailer_", "e": "", "n": "", "x": "", "c": "",
}

func (t *Template) parseApache(format string) error {
	for {
		at := apacheVariable().FindStringIndex(format)
		if at == nil {
			t.addText(format)
			return nil
		}
		t.addText(format[:at[0]])
		m := apacheVariable().FindStringSubmatch(format)
		if !t.addApache(m[0], m[1], m[2], m[3]) {
			return fmt.Errorf("%s is no directive of Apache's LogFormat", m[0])
		}
		format = format[at[1]:]
	}
}

func (t *Template) addApache(whole, modifiers, argument, letter string) (known bool) {
	v, known := apacheVariables[letter]
	prefix, byArgument := apachePrefixes[letter]
	switch {
	case whole == "%%":
		t.addText("%")
	case whole == "%U%q":
		t.add(Variable{Name: "path", rooted: true})
	case letter == "t" && argument == "":
		t.addText("[")
		t.add(Variable{Name: "time", spaces: 1})
		t.addText("]")
	case letter == "t" && strings.HasSuffix(argument, "_frac"):
		t.add(Variable{Name: "time_fraction", kind: number})
	case letter == "t":
		t.add(Variable{Name: "time", spaces: strings.Count(argument, " ")})
	case letter == "s" && strings.Contains(modifiers, ">"):
		t.add(Variable{Name: "status", kind: number})
	case letter == "T":
		v.Name = cmp.Or(map[string]string{"ms": "millis", "us": "micros"}[argument], v.Name)
		t.add(v)
	case byArgument && argument != "":
		t.add(nginxNamed(prefix + strings.ReplaceAll(strings.ToLower(argument), "-", "_")))
	case known && argument != "":
		t.add(Variable{Name: strings.ToLower(argument) + "_" + v.Name, kind: v.kind})
	case known:
		t.add(v)
	default:
		return false
	}
	return true
}
