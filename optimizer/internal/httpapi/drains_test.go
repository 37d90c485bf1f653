package httpapi_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/stormvane/stormvane/optimizer/internal/world/testdata/sim"
)

func TestBadDrainRequestsNameTheirCause(t *testing.T) {
	s := sim.Dealt(t, 3)
	for _, c := range [][3]string{
		{"n9", `{}`, `host name \"n9\"`},
		{"n0", `{"batch": 0}`, "at least 1"},
		{"n0", `{"aply": true}`, "unknown field"},
	} {
		code, text := s.Call(http.MethodPost, "drains/"+c[0], c[1])
		assert.NotEqual(t, http.StatusOK, code)
		assert.Contains(t, text, c[2])
	}
}
