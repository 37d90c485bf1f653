// Package yamldoc reads YAML into typed values, and gathers every fault with its line.
package yamldoc

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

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
	d.faults = append(d.faults, fmt.Errorf("%s:%d: %s", d.Name, at.Line, fmt.Sprintf(format, args...)))
}

// Err is the first faults, or nil.
func (d *Document) Err() error {
	const mostShown = 20
	return errors.Join(d.faults[:min(len(d.faults), mostShown)]...)
}

// Resolved follows an alias.
func Resolved(n *yaml.Node) *yaml.Node {
	if n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

// Entries reads a map with any keys, and returns those.
func (d *Document) Entries(what string, n *yaml.Node, read func(key, value *yaml.Node)) (keys []string) {
	if n.Kind != yaml.MappingNode && n.Tag != "!!null" {
		d.Fault(n, "%s must be a map of keys and values", what)
		return nil
	}
	for i := 0; i+1 < len(n.Content); i += 2 {
		if key := n.Content[i]; slices.Contains(keys, key.Value) {
			d.Fault(key, "%s has %.60q twice", what, key.Value)
		} else {
			keys = append(keys, key.Value)
			read(key, Resolved(n.Content[i+1]))
		}
	}
	return keys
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
			if !slices.Contains(keys, key) {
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

// Scalar reads by a function that is false for what is not the wanted kind of value.
func (d *Document) Scalar(wanted string, read func(string) bool) Reader {
	return func(key string, n *yaml.Node) {
		if n.Kind != yaml.ScalarNode || !read(strings.TrimSpace(n.Value)) {
			d.Fault(n, "%s must be %s", key, wanted)
		}
	}
}

// Text reads anything but an empty value.
func (d *Document) Text(into *string) Reader {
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
