package graphfile

import (
	"cmp"
	"slices"
	"strings"

	"github.com/stormvane/stormvane/scheduler"
)

const (
	keyWorkers, keyAckers = "topology.workers", "topology.acker.executors"
	keyTasks, keyMaxTasks = "topology.tasks", "topology.max.task.parallelism"
	keyUniformShuffle     = "topology.disable.loadaware.messaging"
)

var (
	configKeys = append([]string{keyWorkers, keyAckers, keyTasks, keyMaxTasks, keyUniformShuffle}, boundKeys...)
	// fluxKeys are the top-level keys that a short graph does not have.
	fluxKeys = []string{"config", "includes", "spouts", "bolts", "streams", "topologySource", "workerHooks"}
	// vertexKeys include config, which releases after 2.8 take.
	vertexKeys = []string{
		"id", "className", "parallelism", "numTasks", "config", "onHeapMemoryLoad", "offHeapMemoryLoad", "cpuLoad",
		"constructorArgs", "properties", "configMethods", "factory", "factoryArgs",
	}
)

func isFlux(root value) bool {
	if beans := root.get("components"); beans.present() {
		for _, bean := range beans.node.Content {
			if (value{node: bean}).get("className").present() {
				return true
			}
		}
	}
	return slices.ContainsFunc(fluxKeys, func(key string) bool { return root.get(key).present() })
}

func (l *loader) flux(root value) {
	if code := root.get("topologySource"); code.set() {
		code.fault("topologySource makes the graph by code, so the file does not show it: " +
			"submit the topology and predict for the running one, or describe it in a short graph")
		return
	}
	d := l.define(root)
	if l.faults() != nil {
		return
	}
	l.settings(d)
	tasks := d.config[keyTasks].whole(1)
	for _, spout := range d.spouts {
		l.vertex(spout, scheduler.Spout, tasks)
	}
	reached := map[string]bool{}
	for _, stream := range d.streams {
		if to := stream.get("to"); to.set() {
			reached[to.node.Value] = true
		}
	}
	for _, bolt := range d.bolts {
		id := bolt.get("id").text()
		if reached[id] {
			l.vertex(bolt, scheduler.Bolt, tasks)
		} else {
			d.unused = append(d.unused, id)
			l.note(bolt, "no stream leads to the bolt %.60q, so Flux leaves it out", id)
		}
	}
	complete := len(d.spouts) > 0
	if !complete && len(d.lost) == 0 {
		root.fault("this Flux file has no spouts. If it only holds settings or parts, name the file that includes it")
		return
	}
	for _, stream := range d.streams {
		complete = l.stream(d, stream) && complete
	}
	for _, file := range d.lost {
		if complete && len(d.unused) == 0 {
			l.note(file, "the resource %s was not found, so whatever it sets or adds is missing: copy it beside this file to use it", file.text())
		} else {
			file.fault("the resource %s was not found, and the graph is incomplete without it: copy it from the jar to beside this file", file.text())
		}
	}
}

func (l *loader) settings(d *definition) {
	g := &l.graph
	g.Flux, g.UniformShuffle = true, d.config[keyUniformShuffle].flag()
	g.Workers, g.MaxTaskParallelism = d.config[keyWorkers].whole(1), d.config[keyMaxTasks].whole(1)
	g.Scaling = ownersBounds(d.config)
	if ackers := d.config[keyAckers]; ackers.set() {
		g.Ackers = new(ackers.whole(0))
	}
	if !d.name.set() {
		return
	}
	if why := l.unfilled(d.name.node.Value); why != "" {
		l.note(d.name, "the topology has no name while %s", why)
	} else {
		g.Name = d.name.text()
	}
}

func (l *loader) vertex(v value, kind scheduler.Kind, defaultTasks int) {
	l.noteUnknown(v, vertexKeys...)
	c := Component{ID: v.get("id").text(), Kind: kind, Class: v.need("className").text(), Executors: 1}
	if parallelism := v.get("parallelism"); parallelism.present() {
		c.Executors = v.need("parallelism").whole(1)
	}
	// To Flux, -1 means unset.
	if tasks := v.get("numTasks"); tasks.set() && tasks.node.Value != "-1" {
		c.Tasks = tasks.whole(1)
	}
	if c.Tasks = cmp.Or(c.Tasks, v.get("config").get(keyTasks).whole(1), defaultTasks); c.Tasks > 0 && c.Tasks < c.Executors {
		l.note(v, "%.60q asks for %d executors, but gets one for each of its %d tasks", c.ID, c.Executors, c.Tasks)
		c.Executors = c.Tasks
	}
	c.Construction, c.Script = construction(v)
	c.Script = c.Script || IsShellClass(c.Class)
	l.add(c, v)
}

// noteUnknown does not refuse a key as Flux does, since another release of Flux may know it.
func (l *loader) noteUnknown(v value, known ...string) {
	for _, entry := range slices.Backward(v.entries()) {
		if !slices.Contains(known, entry.key) {
			l.note(entry, "ignored %.60q, which Flux 2.8 refuses here. It knows %s", entry.key, strings.Join(known, ", "))
		}
	}
}
