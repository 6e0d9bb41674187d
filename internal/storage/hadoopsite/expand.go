package hadoopsite

import (
	"os"
	"os/user"
	"regexp"
	"strings"
)

// mostSubstitutions is Hadoop's limit for one value.
const mostSubstitutions = 20

// expander replaces ${...} in values.
type expander struct {
	// reference finds the innermost of nested references.
	reference *regexp.Regexp
	// system has the JVM's system properties, which come before the files' own.
	system, raw map[string]string
}

func expandAll(raw map[string]string) Conf {
	e := expander{regexp.MustCompile(`\$\{[^}$ ]+\}`), systemProperties(), raw}
	conf := make(Conf, len(raw))
	for name, value := range raw {
		conf[name] = strings.TrimSpace(e.expand(value))
	}
	return conf
}

// expand stops at the first reference that is unbound. A value that refers to
// itself, by whatever detour, stays as it was written.
func (e expander) expand(written string) string {
	text := written
	for range mostSubstitutions {
		reference := e.reference.FindString(text)
		if reference == "" {
			return text
		}
		value, bound := e.lookUp(reference[len("${") : len(reference)-len("}")])
		if !bound {
			return text
		}
		if strings.Contains(value, reference) {
			break
		}
		text = strings.Replace(text, reference, value, 1)
	}
	return written
}

func (e expander) lookUp(name string) (value string, bound bool) {
	if variable, isEnv := strings.CutPrefix(name, "env."); isEnv {
		value, bound = lookUpEnv(variable)
	} else {
		value, bound = e.system[name]
	}
	if !bound {
		value, bound = e.raw[name]
	}
	return value, bound
}

// lookUpEnv reads NAME, NAME-DEFAULT and NAME:-DEFAULT as a shell does.
func lookUpEnv(variable string) (string, bool) {
	name, fallback, hasFallback := strings.Cut(variable, "-")
	if !hasFallback {
		return os.LookupEnv(name)
	}
	name, emptyIsUnset := strings.CutSuffix(name, ":")
	if value, set := os.LookupEnv(name); set && (value != "" || !emptyIsUnset) {
		return value, true
	}
	return fallback, true
}

// systemProperties has those of the account, and those that Hadoop's scripts would pass on with -D.
func systemProperties() map[string]string {
	properties := map[string]string{}
	if me, err := user.Current(); err == nil {
		properties["user.name"], properties["user.home"] = me.Username, me.HomeDir
	}
	for option := range strings.FieldsSeq(os.Getenv("HADOOP_OPTS") + " " + os.Getenv("HADOOP_CLIENT_OPTS")) {
		if property, defines := strings.CutPrefix(option, "-D"); defines {
			name, value, _ := strings.Cut(property, "=")
			properties[name] = value
		}
	}
	return properties
}
