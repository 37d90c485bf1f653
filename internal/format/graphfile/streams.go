package graphfile

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/stormvane/stormvane/scheduler"
)

// systemID sends ticks, which carry no load.
const systemID = "__system"

// stream adds an input to its bolt. It is false if an end of the stream is not in the graph.
func (l *loader) stream(d *definition, stream value) (joined bool) {
	l.noteUnknown(stream, "name", "from", "to", "grouping")
	from, to := stream.need("from"), stream.need("to")
	in, target := l.grouping(stream.need("grouping")), to.text()
	in.From = from.text()
	switch bolt := l.graph.component(target); {
	case in.From == "" || target == "":
		return true
	case bolt == nil:
		to.fault("the stream leads to %.60q, which is not defined. The topology has %s", target, l.graph.ids())
	case slices.Contains(d.unused, in.From):
		from.fault("the stream comes from the bolt %.60q, which Flux leaves out: add a stream that leads to it", in.From)
	case in.From == systemID:
		return true
	case l.graph.component(in.From) == nil:
		from.fault("the stream comes from %.60q, which is not defined. The topology has %s", in.From, l.graph.ids())
	case bolt.Kind == scheduler.Spout:
		to.fault("the stream leads to the spout %.60q, but only bolts take input", target)
		return true
	case bolt.subscription(in) >= 0:
		l.note(stream, "%.60q already reads this stream of %.60q, and Storm takes this later grouping", target, in.From)
		bolt.Inputs[bolt.subscription(in)] = in
		return true
	default:
		bolt.Inputs = append(bolt.Inputs, in)
		return true
	}
	return false
}

func (l *loader) grouping(v value) (in scheduler.Input) {
	if !v.isMap() {
		return in
	}
	l.noteUnknown(v, "type", "streamId", "args", "customClass")
	var name string
	if kind := v.need("type"); kind.filled() {
		v.OneOf(&name, strings.Fields(strings.ToUpper(strings.Join(groupings, " ")))...)(kind.key, kind.node)
	}
	in = scheduler.Input{Stream: cmp.Or(v.get("streamId").text(), defaultStream), Grouping: scheduler.Grouping(strings.ToLower(name))}
	switch in.Grouping {
	case scheduler.Custom:
		v.need("customClass")
	case scheduler.Fields:
		// To Storm, a global grouping is one by no fields.
		if args := v.need("args"); args.set() && args.node.Kind == yaml.SequenceNode && len(args.node.Content) == 0 {
			in.Grouping = scheduler.Global
		}
	}
	return in
}
