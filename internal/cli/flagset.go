package cli

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"mrx/internal/base/hint"
	"mrx/internal/storage/remote"
)

// flagSet is a command's flags, some of them in groups that commands share.
type flagSet struct {
	*pflag.FlagSet
	// groups has the shared flags by the name of their help topic, in order.
	groups []flagGroup
	// keyword, if set, sees each word that is no flag as it is passed, and
	// reports whether it has taken it.
	keyword func(word string) bool
	// verbatim leaves all the words to the command, which has a syntax of its own.
	verbatim bool
	// gnu has flags read as GNU sort reads them.
	gnu bool
	// instead says what to write for a letter that is a flag of a like tool.
	instead map[string]string
}

type flagGroup struct {
	topic string
	*flagSet
}

func newFlagSet(name string) *flagSet {
	f := &flagSet{FlagSet: pflag.NewFlagSet(name, pflag.ContinueOnError)}
	f.SetOutput(io.Discard)
	f.SetInterspersed(false)
	f.SortFlags, f.Usage = false, func() {}
	return f
}

// group declares flags that are described under a help topic.
func (f *flagSet) group(topic string, define func(*flagSet)) {
	g := flagGroup{topic, newFlagSet(topic)}
	define(g.flagSet)
	f.AddFlagSet(g.FlagSet)
	f.groups = append(f.groups, g)
}

// visible lists the flags that help shows, in the order of their declaration.
func (f *flagSet) visible() (flags []*pflag.Flag) {
	f.VisitAll(func(flag *pflag.Flag) {
		if !flag.Hidden {
			flags = append(flags, flag)
		}
	})
	return flags
}

// parse reads flags wherever they stand, and returns the other words.
func (f *flagSet) parse(args []string) (words []string, err error) {
	if f.verbatim {
		if slices.Contains(args, "--help") {
			return nil, pflag.ErrHelp
		}
		return args, nil
	}
	if f.gnu {
		if args, err = f.respellGNU(args); err != nil {
			return nil, err
		}
	}
	words = make([]string, 0, len(args))
	for len(args) > 0 {
		// Parse copies all that follows, so it is not called for each of many words.
		if strings.HasPrefix(args[0], "-") {
			if err := f.Parse(args); err != nil {
				return nil, f.explain(err)
			}
			args = f.Args()
			if f.ArgsLenAtDash() >= 0 || len(args) == 0 {
				return append(words, args...), nil
			}
		}
		if f.keyword == nil || !f.keyword(args[0]) {
			words = append(words, args[0])
		}
		args = args[1:]
	}
	return words, nil
}

func (f *flagSet) explain(err error) error {
	if invalid, ok := errors.AsType[*pflag.InvalidValueError](err); ok {
		if _, nested := errors.AsType[*pflag.InvalidValueError](invalid.Unwrap()); nested {
			return f.explain(invalid.Unwrap())
		}
		return fmt.Errorf("--%s: %w", invalid.GetFlag().Name, invalid.Unwrap())
	}
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok {
		return err
	}
	given := "--" + unknown.GetSpecifiedName()
	if letters := unknown.GetSpecifiedShortnames(); letters != "" {
		if advice := f.instead[unknown.GetSpecifiedName()]; advice != "" {
			return fmt.Errorf("mrx %s has no flag -%s; %s", f.Name(), unknown.GetSpecifiedName(), advice)
		}
		given = "-" + letters
		if len(letters) == 1 {
			return fmt.Errorf("mrx %s has no flag %s; see mrx %[1]s --help", f.Name(), given)
		}
	}
	names := []string{"--help"}
	for _, flag := range f.visible() {
		names = append(names, "--"+flag.Name)
	}
	return fmt.Errorf("mrx %s has no flag %s%s", f.Name(), given, offerNearest(given, names))
}

// offerNearest ends a message with the name most like the one given, which may be cut short.
func offerNearest(given string, names []string) string {
	longer := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !strings.HasPrefix(name, given) })
	if len(longer) > 0 {
		names = longer
	}
	return hint.DidYouMean(given, names)
}

// funcValue is a flag that hands its value to a function.
type funcValue struct {
	kind string
	set  func(string) error
}

func (v *funcValue) Set(text string) error { return v.set(text) }
func (v *funcValue) Type() string          { return v.kind }
func (v *funcValue) String() string        { return "" }

// value declares a flag whose value, called kind in the help, goes to set. A
// name such as "output,o" has a letter too.
func (f *flagSet) value(name, kind, usage string, set func(string) error) *pflag.Flag {
	name, letter, _ := strings.Cut(name, ",")
	return f.VarPF(&funcValue{kind: kind, set: set}, name, letter, usage)
}

// after has then run each time that the flag, declared by value, has been set.
func (f *flagSet) after(name string, then func() error) {
	v := f.Lookup(name).Value.(*funcValue)
	set := v.set
	v.set = func(text string) error {
		if err := set(text); err != nil {
			return err
		}
		return then()
	}
}

func (f *flagSet) text(p *string, name, kind, usage string) {
	f.value(name, kind, usage, func(text string) error {
		*p = text
		if text == "" {
			return errors.New("it is empty")
		}
		return nil
	})
}

// list declares a flag that may be repeated. p is asked for the list each time.
func (f *flagSet) list(p func() *[]string, name, kind, usage string) {
	f.value(name, kind, usage, func(text string) error {
		*p() = append(*p(), text)
		return nil
	})
}

func (f *flagSet) texts(p *[]string, name, kind, usage string) {
	f.list(func() *[]string { return p }, name, kind, usage)
}

// toggle declares a flag without a value.
func (f *flagSet) toggle(name, usage string, set func() error) {
	f.value(name, "bool", usage, func(text string) error {
		if text != "true" {
			return errors.New("it takes no value")
		}
		return set()
	}).NoOptDefVal = "true"
}

func parseCount(text string, least, most int64) (int64, error) {
	n, err := strconv.ParseInt(text, 10, 64)
	if err != nil || n < least || n > most {
		if n > most {
			return 0, fmt.Errorf("%s is more than the most, %d", text, most)
		}
		return 0, fmt.Errorf("%s is not a whole number from %d up", hint.Value(text), least)
	}
	return n, nil
}

func countFlag[T ~int | ~int64](f *flagSet, p *T, least, most T, name, usage string) {
	f.value(name, "N", usage, func(text string) error {
		n, err := parseCount(text, int64(least), int64(most))
		*p = T(n)
		return err
	})
}

func choiceFlag[T ~string](f *flagSet, p *T, name, usage string, choices ...T) {
	names := make([]string, len(choices))
	for i, choice := range choices {
		names[i] = string(choice)
	}
	f.value(name, strings.Join(names, "|"), usage, func(text string) error {
		*p = T(strings.ToLower(text))
		if !slices.Contains(choices, *p) {
			return fmt.Errorf("%s is not one of %s", hint.Value(text), strings.Join(names, ", "))
		}
		return nil
	})
}

// oppositeFlags declares two flags that set p, which starts as zero, each its own way.
func oppositeFlags[T comparable](f *flagSet, p *T, values [2]T, names, usages [2]string) {
	for i := range values {
		f.toggle(names[i], usages[i], func() error {
			if *p == values[1-i] {
				return fmt.Errorf("it contradicts --%s", names[1-i])
			}
			*p = values[i]
			return nil
		})
	}
}

// path declares a flag that names a place on a disk or in a store.
func (f *flagSet) path(p *string, name, kind, usage string) {
	f.text(p, name, kind, usage)
	long, _, _ := strings.Cut(name, ",")
	f.after(long, func() (err error) {
		*p, err = remote.Respell(*p)
		return err
	})
}
