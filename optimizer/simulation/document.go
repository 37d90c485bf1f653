package simulation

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

// document reads YAML into typed values, and gathers every fault with its line.
type document struct {
	name   string
	faults []error
}

// reader stores a value if it is valid. Its key is for messages.
type reader func(key string, value *yaml.Node)

type fields map[string]reader

func (d *document) fault(at *yaml.Node, format string, args ...any) {
	d.faults = append(d.faults, fmt.Errorf("%s:%d: %s", d.name, at.Line, fmt.Sprintf(format, args...)))
}

func (d *document) err() error {
	const mostShown = 20
	return errors.Join(d.faults[:min(len(d.faults), mostShown)]...)
}

func resolved(n *yaml.Node) *yaml.Node {
	if n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

// entries reads a map with any keys, and returns those.
func (d *document) entries(what string, n *yaml.Node, read func(key, value *yaml.Node)) (keys []string) {
	if n.Kind != yaml.MappingNode && n.Tag != "!!null" {
		d.fault(n, "%s must be a map of keys and values", what)
		return nil
	}
	for i := 0; i+1 < len(n.Content); i += 2 {
		if key := n.Content[i]; slices.Contains(keys, key.Value) {
			d.fault(key, "%s has %.60q twice", what, key.Value)
		} else {
			keys = append(keys, key.Value)
			read(key, resolved(n.Content[i+1]))
		}
	}
	return keys
}

func (d *document) object(known fields, required ...string) reader {
	return func(what string, n *yaml.Node) {
		keys := d.entries(what, n, func(key, value *yaml.Node) {
			if read := known[key.Value]; read != nil {
				read(key.Value, value)
			} else {
				d.fault(key, "%s has no key %.60q. It knows %s", what, key.Value, strings.Join(slices.Sorted(maps.Keys(known)), ", "))
			}
		})
		for _, key := range required {
			if !slices.Contains(keys, key) {
				d.fault(n, "%s needs %s", what, key)
			}
		}
	}
}

func (d *document) list(read reader) reader {
	return func(key string, n *yaml.Node) {
		if n.Kind != yaml.SequenceNode || len(n.Content) == 0 {
			d.fault(n, "%s must be a list with at least one entry", key)
			return
		}
		for _, item := range n.Content {
			read("an entry of "+key, resolved(item))
		}
	}
}

// scalar reads by a function that is false for what is not the wanted kind of value.
func (d *document) scalar(wanted string, read func(string) bool) reader {
	return func(key string, n *yaml.Node) {
		if n.Kind != yaml.ScalarNode {
			d.fault(n, "%s must be %s", key, wanted)
		} else if !read(strings.TrimSpace(n.Value)) {
			d.fault(n, "%s must be %s, not %.60q", key, wanted, n.Value)
		}
	}
}

func (d *document) text(into *string) reader {
	return d.scalar("some text", func(value string) bool {
		*into = value
		return value != ""
	})
}

func (d *document) oneOf(into *string, choices ...string) reader {
	return d.scalar("one of "+strings.Join(choices, ", "), func(value string) bool {
		*into = value
		return slices.Contains(choices, value)
	})
}

func (d *document) number(into *float64, least, most float64) reader {
	return d.scalar(fmt.Sprintf("a number from %g to %g", least, most), func(value string) bool {
		number, err := strconv.ParseFloat(value, 64)
		*into = number
		return err == nil && number >= least && number <= most
	})
}

func (d *document) whole(into *int, least, most int) reader {
	return d.scalar(fmt.Sprintf("a whole number from %d to %d", least, most), func(value string) bool {
		number, err := strconv.ParseFloat(value, 64)
		if err != nil || number < float64(least) || number > float64(most) || number != float64(int(number)) {
			return false
		}
		*into = int(number)
		return true
	})
}

const day = 24 * time.Hour

func (d *document) duration(into *time.Duration, least, most time.Duration) reader {
	return d.scalar(fmt.Sprintf("a time with a unit (us, ms, s, m, h or d) from %s to %s", spell(least), spell(most)), func(value string) bool {
		value = strings.ReplaceAll(value, " ", "")
		length, err := time.ParseDuration(value)
		if days, ok := strings.CutSuffix(value, "d"); ok {
			count, bad := strconv.ParseFloat(days, 64)
			length, err = time.Duration(min(count*float64(day), 2*float64(most))), bad
		}
		*into = length
		return err == nil && length >= least && length <= most
	})
}

// spell leaves out the units that are zero at the end.
func spell(d time.Duration) string {
	if d >= 2*day && d%day == 0 {
		return fmt.Sprintf("%dd", d/day)
	}
	return strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace(d.String())
}
