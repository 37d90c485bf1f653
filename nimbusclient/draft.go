package nimbusclient

import (
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/apache/thrift/lib/go/thrift"

	"github.com/stormvane/stormvane/nimbusclient/internal/wire"
)

// Draft is a topology's graph, settings and code, from which trials are cut.
type Draft struct {
	whole *original
	// The jar is that of the submitted topology with this id, or else this file.
	id, jarFile string
}

// Draft reads a submitted topology, which need not be active.
func (n *Controller) Draft(ctx context.Context, id string) (*Draft, error) {
	whole, err := n.original(ctx, id)
	return &Draft{whole: whole, id: id}, err
}

// NewDraft takes what would be submitted: the graph in Thrift's binary protocol, the settings as JSON, and the jar's path.
func NewDraft(ctx context.Context, graph, settings []byte, jarFile string) (*Draft, error) {
	topology := wire.NewStormTopology()
	if err := thrift.NewTDeserializer().Read(ctx, topology, graph); err != nil {
		return nil, fmt.Errorf("cannot read the topology in %s: %w", jarFile, err)
	}
	whole, err := newOriginal(jarFile, topology, string(settings))
	return &Draft{whole: whole, jarFile: jarFile}, err
}

// Bolts lists the ids of the user's.
func (d *Draft) Bolts() []string { return slices.Sorted(maps.Keys(d.whole.graph.Bolts)) }

// KafkaSpouts lists the ids of those that are Storm's Kafka spout, or wrap it.
func (d *Draft) KafkaSpouts() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(d.whole.graph.Spouts)), func(id string) bool {
		return !d.whole.components[id].readsKafka()
	})
}

// Classes has, by id, the class that does each component's work, inside any wrapper of Storm's or ours.
// For a shell component it is the command, and where there is none to be found, the id.
func (d *Draft) Classes() map[string]string {
	classes := map[string]string{}
	for id, c := range d.whole.components {
		switch code := c.Code; {
		case code.JavaObject != nil && c.serialized() == nil:
			classes[id] = code.JavaObject.FullClassName
		case code.Shell != nil:
			classes[id] = code.Shell.GetExecutionCommand() + " " + code.Shell.GetScript()
		default:
			classes[id] = cmp.Or(serializedClass(c.serialized()), id)
		}
	}
	return classes
}

var (
	className = regexp.MustCompile(`^[\pL_$][\pL\pN_$.]*$`)
	wrapper   = regexp.MustCompile(`^org\.apache\.storm\.topology\.(\w*BoltExecutor|CheckpointTupleForwarder)$|^io\.stormvane\.internal\.runtime\.`)
)

// serializedClass is that of the first object in Java's serialization which is neither a wrapper nor Java's own.
func serializedClass(stream []byte) string {
	// An object of a class that has not come up yet starts with these, and then its class's name behind a length of two bytes.
	const newObject, newClass, head = 0x73, 0x72, 4
	for i := 0; i+head < len(stream); i++ {
		end := i + head + int(binary.BigEndian.Uint16(stream[i+2:]))
		if stream[i] != newObject || stream[i+1] != newClass || end > len(stream) {
			continue
		}
		if name := string(stream[i+head : end]); className.MatchString(name) && !wrapper.MatchString(name) && !strings.HasPrefix(name, "java.") {
			return name
		}
	}
	return ""
}
