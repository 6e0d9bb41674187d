package status

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"io"

	"mrx/internal/watch/progress"
)

var (
	//go:embed page.css
	styles markup
	//go:embed live.js
	script markup
)

// Report writes the page as one file, which holds no script.
func Report(w io.Writer, s progress.Snapshot) error { return writeDocument(w, s, false) }

func writeDocument(w io.Writer, s progress.Snapshot, live bool) error {
	p := newPage(w, s)
	p.add(`<!doctype html><html lang="en"><head><meta charset="utf-8">`)
	p.add(`<meta http-equiv="Content-Security-Policy" content="%s">`, policy(live))
	p.add(`<meta name="viewport" content="width=device-width, initial-scale=1"><link rel="icon" href="data:,">`)
	p.add("<title>%s</title><style>%s</style></head>\n<body><main>", s.Title, styles)
	p.content()
	p.add("</main>")
	if live {
		p.add("<script>%s</script>", script)
	}
	p.add("</body></html>\n")
	return p.out.Flush()
}

// policy allows the page its own style sheet and, if it is live, its own script and stream.
func policy(live bool) string {
	rules := "default-src 'none'; base-uri 'none'; form-action 'none'; img-src data:; style-src " + digest(styles)
	if live {
		rules += "; connect-src 'self'; script-src " + digest(script)
	}
	return rules
}

func digest(source markup) string {
	sum := sha256.Sum256([]byte(source))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
