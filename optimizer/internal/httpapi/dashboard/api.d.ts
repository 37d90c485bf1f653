// `make lint-web` makes the imported file from openapi.json, so that the scripts are checked against the API as it is documented.
type Api = import("../../../../build/web/openapi").components["schemas"];
