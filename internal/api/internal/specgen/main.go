// Command specgen writes openapi.json. It runs in the folder of the package api.
package main

import (
	"encoding/json"
	"log"
	"os"
	"reflect"
	"regexp"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/stormvane/stormvane/internal/api"
)

func main() {
	content, err := generate(".")
	if err == nil {
		err = os.WriteFile("openapi.json", content, 0o644)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func generate(apiDir string) ([]byte, error) {
	words, err := readComments(apiDir, apiDir+"/../../scheduler")
	if err != nil {
		return nil, err
	}
	schemas := huma.NewMapRegistry(schemaPrefix, words.schemaName)
	d := huma.OpenAPI{
		OpenAPI: "3.1.0", Security: []map[string][]string{{"token": {}}},
		Info: &huma.Info{Title: "Stormvane", Version: "1", Description: "The optimizer's HTTP API. " +
			"Later releases may add routes, fields and values. A figure that is unknown is absent, never zero."},
		Components: &huma.Components{Schemas: schemas, SecuritySchemes: map[string]*huma.SecurityScheme{
			"token": {Type: "http", Scheme: "bearer", Description: "The content of api.token in the optimizer's data folder."},
		}},
	}
	for _, r := range routes {
		d.AddOperation(r.operation(schemas))
	}
	for name, s := range schemas.Map() {
		words.describe(s, schemas.TypeFromRef(schemaPrefix+name))
	}
	content, err := json.MarshalIndent(&d, "", " ")
	return append(content, '\n'), err
}

const schemaPrefix = "#/components/schemas/"

var wildcard = regexp.MustCompile(`\{(\w+)\}`)

func (r route) operation(schemas huma.Registry) *huma.Operation {
	type content = map[string]*huma.MediaType
	asJSON := func(t reflect.Type) content {
		return content{"application/json": {Schema: schemas.Schema(t, true, "")}}
	}
	o := &huma.Operation{OperationID: r.id, Summary: r.summary, Responses: map[string]*huma.Response{}}
	o.Method, o.Path, _ = strings.Cut(r.pattern, " ")
	if r.reply == nil {
		o.Security = []map[string][]string{}
		o.Responses["200"] = &huma.Response{Description: "It needs no token.", Content: content{r.media: {}}}
		return o
	}
	o.Responses["200"] = &huma.Response{Description: "Done.", Content: asJSON(r.reply)}
	o.Responses["default"] = &huma.Response{
		Description: "400: bad input. 401: no valid token. 403: sent by another site's page. 404: no such thing. " +
			"409: refused, as on a standby. 503: the store cannot be read.",
		Content: asJSON(reflect.TypeFor[api.Failure]()),
	}
	for _, name := range wildcard.FindAllStringSubmatch(r.pattern, -1) {
		p := asked(name[1], "string", wildcards[name[1]])
		p.In, p.Required = "path", true
		o.Parameters = append(o.Parameters, p)
	}
	o.Parameters = append(o.Parameters, r.query...)
	if r.request != nil {
		o.RequestBody = &huma.RequestBody{
			Description: "Every field may be left out. An unknown one is refused.", Required: true, Content: asJSON(r.request),
		}
		schemas.Schema(r.request, false, "").Required = nil
	}
	return o
}
