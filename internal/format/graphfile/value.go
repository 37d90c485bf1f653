package graphfile

import (
	"go.yaml.in/yaml/v3"

	"github.com/stormvane/stormvane/internal/format/yamldoc"
	"github.com/stormvane/stormvane/internal/install/stormyaml"
)

// value is a part of a Flux file that is not yet checked. Only what is read can be at fault:
// a placeholder in a setting that an include overrides, or that does not shape the graph, may stay unfilled.
type value struct {
	*source
	key string
	// node is nil for a key that is not there.
	node *yaml.Node
}

func (v value) present() bool { return v.node != nil }

func (v value) set() bool { return v.present() && v.node.Tag != "!!null" }

func (v value) fault(format string, args ...any) { v.Fault(v.node, format, args...) }

// entries lists a map in order of precedence: the last of a repeated key wins, and any written key wins over those merged by <<.
func (v value) entries() (entries []value) {
	var visit func(*yaml.Node)
	visit = func(n *yaml.Node) {
		merged := n.Content
		if n.Kind == yaml.MappingNode {
			merged = nil
			for i := len(n.Content) - 2; i >= 0; i -= 2 {
				if key := n.Content[i]; key.Tag == "!!merge" {
					merged = append(merged, n.Content[i+1])
				} else {
					entries = append(entries, value{v.source, key.Value, yamldoc.Resolved(n.Content[i+1])})
				}
			}
		}
		for _, other := range merged {
			visit(yamldoc.Resolved(other))
		}
	}
	if v.present() && v.node.Kind == yaml.MappingNode {
		visit(v.node)
	}
	return entries
}

func (v value) get(key string) value {
	for _, entry := range v.entries() {
		if entry.key == key {
			return entry
		}
	}
	return value{source: v.source, key: key}
}

// need is get for a key that must have a value.
func (v value) need(key string) value {
	entry := v.get(key)
	if !entry.set() {
		v.fault("%s needs %s", v.key, key)
	}
	return entry
}

// filled is true for a value that is set and is no placeholder. One that is, is a fault.
func (v value) filled() bool {
	if !v.set() {
		return false
	}
	why := v.unfilled(v.node.Value)
	if why != "" {
		v.fault("%s is needed, but %s", v.key, why)
	}
	return why == ""
}

func (v value) is(kind yaml.Kind, wanted string) bool {
	if !v.filled() {
		return false
	}
	if v.node.Kind != kind {
		v.fault("%s must be %s", v.key, wanted)
	}
	return v.node.Kind == kind
}

func (v value) isMap() bool { return v.is(yaml.MappingNode, "a map of keys and values") }

// maps reads a list of maps, which may be missing or empty.
func (v value) maps(most int) (items []value) {
	if !v.is(yaml.SequenceNode, "a list") {
		return nil
	}
	if len(v.node.Content) > most {
		v.fault("%s has %d entries, and the limit is %d", v.key, len(v.node.Content), most)
		return nil
	}
	for _, n := range v.node.Content {
		if item := (value{v.source, "an entry of " + v.key, yamldoc.Resolved(n)}); item.isMap() {
			items = append(items, item)
		}
	}
	return items
}

// text takes a scalar as written, as Flux does for a field that is a string: the id `no` is not false.
func (v value) text() (text string) {
	if v.filled() {
		v.AnyText(&text)(v.key, v.node)
	}
	return text
}

// whole is zero for a value that is not set.
func (v value) whole(least int) (number int) {
	if v.filled() {
		v.Whole(&number, least, mostCount)(v.key, v.literal())
	}
	return number
}

func (v value) flag() bool {
	var text string
	if v.filled() {
		v.OneOf(&text, "true", "false")(v.key, v.literal())
	}
	return text == "true"
}

// literal applies YAML 1.1. It looks through quotes, which people put round placeholders.
func (v value) literal() *yaml.Node {
	plain := *v.node
	plain.Style = 0
	plain.Value, _ = stormyaml.Scalar(&plain)
	return &plain
}
