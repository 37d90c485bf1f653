package graphfile

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"

	"github.com/stormvane/stormvane/internal/format/input"
)

// definition is a Flux file with its includes merged in.
type definition struct {
	name                   value
	config                 map[string]value
	spouts, bolts, streams []value
	// lost are the includes from the classpath that are not on disk.
	lost []value
	// unused are the ids of bolts that no stream leads to.
	unused []string
}

func (l *loader) define(root value) *definition {
	d := &definition{config: map[string]value{}}
	l.merge(d, root, true)
	for _, include := range root.get("includes").maps(mostIncludes) {
		if len(d.spouts)+len(d.bolts) > mostComponents {
			break
		}
		l.noteUnknown(include, "file", "resource", "override")
		included, ok := l.include(d, include)
		if !ok {
			continue
		}
		for _, key := range []string{"includes", "topologySource"} {
			if ignored := included.get(key); ignored.set() {
				l.note(ignored, "Flux ignores %s in a file that is itself included", key)
			}
		}
		l.merge(d, included, include.get("override").flag())
	}
	return d
}

// merge always adds streams, which have no id to override by.
func (l *loader) merge(d *definition, file value, override bool) {
	l.noteUnknown(file, append([]string{"name", "components"}, fluxKeys...)...)
	for _, mark := range file.missed {
		l.note(value{source: file.source, node: mark},
			"%s is filled here, but Flux 2.8 fills a placeholder only if no } follows it in its line: give it a line of its own", mark.Value)
	}
	if name := file.get("name"); name.set() && (override || !d.name.set()) {
		d.name = name
	}
	if config := file.get("config"); config.isMap() {
		for _, key := range configKeys {
			if entry := config.get(key); entry.present() && (override || !d.config[key].present()) {
				d.config[key] = entry
			}
		}
	}
	d.spouts = l.mergeByID(d.spouts, file.get("spouts").maps(mostComponents), override)
	d.bolts = l.mergeByID(d.bolts, file.get("bolts").maps(mostComponents), override)
	d.streams = append(d.streams, file.get("streams").maps(mostStreams)...)
	if len(d.spouts)+len(d.bolts) > mostComponents || len(d.streams) > mostStreams {
		file.fault("the graph is beyond the limit of %d components and %d streams", mostComponents, mostStreams)
	}
}

func (l *loader) mergeByID(held, added []value, override bool) []value {
	var ids []string
	for _, item := range held {
		ids = append(ids, item.get("id").text())
	}
	for _, item := range added {
		id := item.need("id").text()
		if id == "" {
			continue
		}
		switch i := slices.Index(ids, id); {
		case i < 0:
			held, ids = append(held, item), append(ids, id)
		case held[i].source == item.source:
			l.note(item, "%.60q is also defined in line %d, and Flux takes this later one", id, held[i].node.Line)
			held[i] = item
		case override:
			held[i] = item
		}
	}
	return held
}

func (l *loader) include(d *definition, include value) (root value, ok bool) {
	file, resource := include.need("file"), include.get("resource").flag()
	name := file.text()
	if name == "" {
		return value{}, false
	}
	var first error
	for _, path := range candidates(include.Name, name, resource) {
		content, err := l.readFile(path)
		if errors.Is(err, input.ErrTooLarge) {
			file.fault("%v", err)
			return value{}, false
		} else if err != nil {
			first = cmp.Or(first, err)
			continue
		}
		if path != name && path != filepath.Join(filepath.Dir(include.Name), name) {
			l.note(file, "the include %s is read from %s", name, path)
		}
		if root, err = l.parse(path, content); err != nil {
			file.fault("in the include: %v", err)
		}
		return root, err == nil
	}
	if resource {
		d.lost = append(d.lost, file)
	} else {
		file.fault("cannot read the include (%v): run this in the folder where you run Flux, or put the file beside this one", first)
	}
	return value{}, false
}

// candidates are where an include may lie. Flux takes a file from the working directory, and a resource from the topology's jar,
// whose content a project keeps in a few customary folders.
func candidates(includer, name string, resource bool) (paths []string) {
	dir := filepath.Dir(includer)
	if !resource && filepath.IsAbs(name) {
		return []string{name}
	} else if !resource {
		paths = append(paths, name)
	}
	// That reaches the project's root from two folders below src/main/resources.
	const levels = 6
	for range levels {
		for _, root := range []string{"", "src/main/resources", "resources", "target/classes"} {
			paths = append(paths, filepath.Join(dir, root, name))
		}
		dir = filepath.Join(dir, "..")
	}
	return paths
}
