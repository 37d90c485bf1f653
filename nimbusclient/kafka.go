package nimbusclient

import (
	"bytes"
	"encoding/binary"
	"maps"
	"slices"
	"strings"

	"github.com/stormvane/stormvane/scheduler"
)

const (
	kafkaPackage  = "org.apache.storm.kafka."
	firstPollEnum = kafkaPackage + "spout.FirstPollOffsetStrategy"
)

// firstPollHarm has each first-poll strategy, with what it does to a copy. The spout applies it to offsets that
// a topology of another id committed, so only those without a harm resume.
var firstPollHarm = map[string]string{
	"EARLIEST":              "replay the topic",
	"LATEST":                "skip the backlog",
	"TIMESTAMP":             "not be sure to resume",
	"UNCOMMITTED_EARLIEST":  "",
	"UNCOMMITTED_LATEST":    "",
	"UNCOMMITTED_TIMESTAMP": "",
}

// readsKafka says whether a spout is, extends or wraps Storm's Kafka spout. A wrapper that makes that only in its
// worker may still pass on its conf.
func (c ownComponent) readsKafka() bool {
	return c.holds(kafkaPackage) || c.conf["config.groupid"] != nil ||
		c.Code.JavaObject != nil && strings.HasPrefix(c.Code.JavaObject.FullClassName, kafkaPackage)
}

// kafkaObstacles names the Kafka spouts that a copy is not known to resume from their committed offsets.
func (o *original) kafkaObstacles() (obstacles []string) {
	for _, id := range slices.Sorted(maps.Keys(o.graph.Spouts)) {
		spout := o.components[id]
		// Trident's coordinator is an obstacle already.
		if !spout.readsKafka() || scheduler.IsTridentCoordinator(id) {
			continue
		}
		fault := resumeFault(spout.serialized())
		if fault != "" {
			obstacles = append(obstacles, "the Kafka spout "+id+" "+fault)
		}
	}
	return obstacles
}

// resumeFault leaves the processing guarantee aside, as the spout commits under each.
func resumeFault(stream []byte) string {
	strategies := firstPollStrategies(stream)
	if len(strategies) == 0 {
		return "does not show where it would resume: only an UNCOMMITTED_ first-poll strategy in its config does"
	}
	for _, name := range strategies {
		if firstPollHarm[name] != "" {
			return "has the first-poll strategy " + name + ", so a copy would " + firstPollHarm[name] +
				": submit it with UNCOMMITTED_" + name
		}
	}
	group := javaString("group.id")
	if !bytes.Contains(stream, group) || bytes.Contains(stream, slices.Concat(group, javaString(""))) {
		return "has no group.id, and so no committed offsets"
	}
	return ""
}

// firstPollStrategies finds the enum's constants in Java's serialization, which spells out the name of each.
// A string that only looks like one, such as a topic's name, lacks what comes before a constant.
func firstPollStrategies(stream []byte) (names []string) {
	// An enum's description has no serial version, its flags, and no fields. Then comes that of its superclass.
	const blank, handleSize = "\x00\x00\x00\x00\x00\x00\x00\x00\x12\x00\x00x", 4
	_, rest, found := bytes.Cut(stream, slices.Concat([]byte("~r"), withLength(firstPollEnum), []byte(blank)))
	if !found {
		return nil
	}
	rest, spelled := bytes.CutPrefix(rest, slices.Concat([]byte("r"), withLength("java.lang.Enum"), []byte(blank+"p")))
	if !spelled {
		rest = rest[min(1+handleSize, len(rest)):]
	}
	if strategyAt(rest) == "" {
		return nil
	}
	// Further constants give only a handle for their class. One of another enum, by the same name, costs a refusal.
	for found {
		name := strategyAt(rest)
		if name != "" {
			names = append(names, name)
		}
		_, rest, found = bytes.Cut(rest, []byte("~q"))
		rest = rest[min(handleSize, len(rest)):]
	}
	return names
}

// strategyAt is the one whose name the stream starts with, or empty.
func strategyAt(stream []byte) string {
	for name := range firstPollHarm {
		if bytes.HasPrefix(stream, javaString(name)) {
			return name
		}
	}
	return ""
}

func javaString(text string) []byte { return append([]byte("t"), withLength(text)...) }

func withLength(text string) []byte {
	return append(binary.BigEndian.AppendUint16(nil, uint16(len(text))), text...)
}
