package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"reflect"
	"strings"

	"github.com/danielgtaylor/huma/v2"
)

// comments are the words of the Go source, which reflection does not see.
type comments struct {
	// texts is by PACKAGE.TYPE and PACKAGE.TYPE.FIELD, and values holds the constants of each PACKAGE.TYPE.
	texts  map[string]string
	values map[string][]string
}

func readComments(dirs ...string) (*comments, error) {
	c := &comments{texts: map[string]string{}, values: map[string][]string{}}
	for _, dir := range dirs {
		files, _ := filepath.Glob(filepath.Join(dir, "*.go")) // The pattern is sound.
		for _, name := range files {
			file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.ParseComments)
			if err != nil {
				return nil, err
			}
			for _, declaration := range file.Decls {
				if d, ok := declaration.(*ast.GenDecl); ok && !strings.HasSuffix(name, "_test.go") {
					c.read(file.Name.Name+".", d)
				}
			}
		}
	}
	return c, nil
}

func (c *comments) read(prefix string, d *ast.GenDecl) {
	text := func(g *ast.CommentGroup) string { return strings.Join(strings.Fields(g.Text()), " ") }
	for _, spec := range d.Specs {
		switch spec := spec.(type) {
		case *ast.TypeSpec:
			c.texts[prefix+spec.Name.Name] = text(d.Doc)
			if fields, ok := spec.Type.(*ast.StructType); ok {
				for _, f := range fields.Fields.List {
					if len(f.Names) > 0 {
						c.texts[prefix+spec.Name.Name+"."+f.Names[0].Name] = text(f.Doc)
					}
				}
			}
		case *ast.ValueSpec:
			if kind, ok := spec.Type.(*ast.Ident); ok && d.Tok == token.CONST {
				if value, ok := spec.Values[0].(*ast.BasicLit); ok {
					c.values[prefix+kind.Name] = append(c.values[prefix+kind.Name], value.Value)
				}
			}
		}
	}
}

// schemaName tells a snapshot's types from those of the same name in the API.
func (c *comments) schemaName(t reflect.Type, hint string) string {
	name := huma.DefaultSchemaNamer(t, hint)
	if _, taken := c.texts["api."+name]; taken && strings.Contains(t.String(), "scheduler.") {
		return "Snapshot" + name
	}
	return name
}

// describe words a struct's schema, and leaves it open to the fields of later releases.
func (c *comments) describe(s *huma.Schema, t reflect.Type) {
	for f := range t.Fields() {
		name, omitted, _ := strings.Cut(f.Tag.Get("json"), ",")
		field := s.Properties[name]
		if f.Anonymous && name == "" {
			c.describe(s, f.Type)
		} else if field != nil {
			field.Nullable = omitted == "" && (field.Nullable || f.Type.Kind() == reflect.Map)
			field.Description = c.texts[t.String()+"."+f.Name]
			c.listValues(field, f.Type)
		}
	}
	s.Description, s.AdditionalProperties = c.texts[t.String()], nil
}

// listValues makes no enum, which would break a client on a value that a later release adds.
func (c *comments) listValues(s *huma.Schema, t reflect.Type) {
	if s.Items != nil {
		c.listValues(s.Items, t.Elem())
	} else if values := c.values[t.String()]; values != nil && s.Type == huma.TypeString {
		s.Description = strings.TrimSpace(s.Description + " Known values: " + strings.Join(values, ", ") + ".")
	}
}
