package httpapi

import (
	"github.com/stormvane/stormvane/internal/api"
	"github.com/stormvane/stormvane/optimizer/internal/action"
)

func (s *Server) keyedInputs(nameOrID string) (api.KeyedInputs, *action.Refusal) {
	v, t, refusal := s.running(nameOrID)
	if refusal != nil {
		return api.KeyedInputs{}, refusal
	}
	return api.KeyedInputs{Topology: t.Name, Inputs: v.Measurements.KeyedInputs(t, v.Now)}, nil
}
