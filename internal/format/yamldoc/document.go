// Package yamldoc parses YAML within limits, reads it into typed values, and gathers every fault with its line.
package yamldoc

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

// Document holds the faults of one file.
type Document struct {
	// Name starts each message.
	Name   string
	faults []error
}

// Reader stores a value if it is valid. Its key is for messages.
type Reader func(key string, value *yaml.Node)

// Fields are the keys that a map may have.
type Fields map[string]Reader

// Fault records one at a node's line.
func (d *Document) Fault(at *yaml.Node, format string, args ...any) {
	if !d.Full() {
		d.faults = append(d.faults, fmt.Errorf("%s:%d: %s", d.Name, at.Line, fmt.Sprintf(format, args...)))
	}
}

// Full means that further faults are not shown.
func (d *Document) Full() bool {
	const mostShown = 20
	return len(d.faults) >= mostShown
}

// Err is the first faults, or nil.
func (d *Document) Err() error { return errors.Join(d.faults...) }

// Resolved follows an alias.
func Resolved(n *yaml.Node) *yaml.Node {
	if n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

// Entries reads a map with any keys, and returns those. A key that is written out wins over one that << merges in.
func (d *Document) Entries(what string, n *yaml.Node, read func(key, value *yaml.Node)) (keys map[string]bool) {
	keys = map[string]bool{}
	d.addEntries(what, n, keys, read)
	return keys
}

func (d *Document) addEntries(what string, n *yaml.Node, keys map[string]bool, read func(key, value *yaml.Node)) {
	if n.Kind != yaml.MappingNode && (n.Kind != yaml.ScalarNode || n.Tag != "!!null") {
		d.Fault(n, "%s must be a map of keys and values", what)
		return
	}
	var merged []*yaml.Node
	own := map[string]bool{}
	for pair := range slices.Chunk(n.Content, 2) {
		switch key, value := Resolved(pair[0]), Resolved(pair[1]); {
		case key.Tag == "!!merge" && value.Kind == yaml.SequenceNode:
			merged = append(merged, value.Content...)
		case key.Tag == "!!merge":
			merged = append(merged, value)
		case own[key.Value]:
			d.Fault(key, "%s has %.60q twice", what, key.Value)
		case !keys[key.Value]:
			own[key.Value], keys[key.Value] = true, true
			read(key, value)
		}
	}
	for _, other := range merged {
		d.addEntries("what << merges into "+what, Resolved(other), keys, read)
	}
}

// Object reads a map, and names keys that are unknown or missing.
func (d *Document) Object(known Fields, required ...string) Reader {
	return func(what string, n *yaml.Node) {
		keys := d.Entries(what, n, func(key, value *yaml.Node) {
			if read := known[key.Value]; read != nil {
				read(key.Value, value)
			} else {
				d.Fault(key, "%s has no key %.60q. It knows %s", what, key.Value, strings.Join(slices.Sorted(maps.Keys(known)), ", "))
			}
		})
		for _, key := range required {
			if !keys[key] {
				d.Fault(n, "%s needs %s", what, key)
			}
		}
	}
}

// List reads each entry of a list that is not empty.
func (d *Document) List(read Reader) Reader {
	return func(key string, n *yaml.Node) {
		if n.Kind != yaml.SequenceNode || len(n.Content) == 0 {
			d.Fault(n, "%s must be a list with at least one entry", key)
			return
		}
		for _, item := range n.Content {
			read("an entry of "+key, Resolved(item))
		}
	}
}

// ListUpTo is [Document.List] with a limit.
func (d *Document) ListUpTo(most int, read Reader) Reader {
	return func(key string, n *yaml.Node) {
		if n.Kind == yaml.SequenceNode && len(n.Content) > most {
			d.Fault(n, "%s has %d entries, and the limit is %d", key, len(n.Content), most)
			return
		}
		d.List(read)(key, n)
	}
}

// Scalar reads by a function that is false for what is not the wanted kind of value.
func (d *Document) Scalar(wanted string, read func(string) bool) Reader {
	return func(key string, n *yaml.Node) {
		if n.Kind != yaml.ScalarNode || !read(strings.TrimSpace(n.Value)) {
			d.Fault(n, "%s must be %s", key, wanted)
		}
	}
}

// Text reads anything but an empty value, or one with bytes that could not be decoded.
func (d *Document) Text(into *string) Reader {
	return func(key string, n *yaml.Node) {
		if strings.ContainsRune(n.Value, utf8.RuneError) {
			d.Fault(n, "%s is not UTF-8: save the file as UTF-8", key)
		}
		d.AnyText(into)(key, n)
	}
}

// AnyText reads anything but an empty value.
func (d *Document) AnyText(into *string) Reader {
	return d.Scalar("some text", func(value string) bool {
		*into = value
		return value != ""
	})
}

// OneOf reads one of the choices.
func (d *Document) OneOf(into *string, choices ...string) Reader {
	return d.Scalar("one of "+strings.Join(choices, ", "), func(value string) bool {
		*into = value
		return slices.Contains(choices, value)
	})
}

// Number reads one within bounds.
func (d *Document) Number(into *float64, least, most float64) Reader {
	return d.Scalar(fmt.Sprintf("a number from %g to %g", least, most), func(value string) bool {
		number, err := strconv.ParseFloat(value, 64)
		*into = number
		return err == nil && number >= least && number <= most
	})
}

// Whole also takes spellings such as 2.0 and 1e3.
func (d *Document) Whole(into *int, least, most int) Reader {
	return d.Scalar(fmt.Sprintf("a whole number from %d to %d", least, most), func(value string) bool {
		number, err := strconv.ParseFloat(value, 64)
		if err != nil || number < float64(least) || number > float64(most) || number != float64(int(number)) {
			return false
		}
		*into = int(number)
		return true
	})
}

// Day is the longest unit of a duration.
const Day = 24 * time.Hour

// Duration reads a number with a unit.
func (d *Document) Duration(into *time.Duration, least, most time.Duration) Reader {
	return d.Scalar(fmt.Sprintf("a time with a unit (us, ms, s, m, h or d) from %s to %s", Spell(least), Spell(most)), func(value string) bool {
		value = strings.ReplaceAll(value, " ", "")
		length, err := time.ParseDuration(value)
		if days, ok := strings.CutSuffix(value, "d"); ok {
			count, bad := strconv.ParseFloat(days, 64)
			length, err = time.Duration(min(count*float64(Day), 2*float64(most))), bad
		}
		*into = length
		return err == nil && length >= least && length <= most
	})
}

// Spell leaves out the units that are zero at the end.
func Spell(d time.Duration) string {
	if d >= 2*Day && d%Day == 0 {
		return fmt.Sprintf("%dd", d/Day)
	}
	return strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace(d.String())
}
