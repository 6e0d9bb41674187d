package logformat

import (
	"strings"
	"testing"
)

func TestCut(t *testing.T) {
	const stamp = "01/Mar/2024:10:00:00 +0000"
	for _, c := range []struct{ format, line, want string }{
		{
			"log_format main escape=json '$remote_addr - $remote_user ' # who\n  '\"$request\" ${status}';",
			`::1 - a b "GET /\" HTTP/2" 200`, `remote_addr=::1|remote_user=a b|request=GET /\" HTTP/2|status=200`,
		},
		{`'$host ' '$status'`, "a 200", "host=a|status=200"},
		{`"$host" "$status"`, `"a" "200"`, "host=a|status=200"},
		{`$time_local $request $status`, stamp + " GET /a HTTP/1.1 200", "time_local=" + stamp + "|request=GET /a HTTP/1.1|status=200"},
		{`$upstream_addr $upstream_status $status`, "a:1, b:2 : c 502, 504 : 200 200", "upstream_addr=a:1, b:2 : c|upstream_status=502, 504 : 200|status=200"},
		{`$scheme://$host$request_uri\t$uri$is_args$args`, "http://a/b?c\t/b?c", "scheme=http|host=a|request_uri=/b?c|path=/b?c"},
		{`$a$b $status`, "xy 200", "=xy|status=200"},
		{
			`LogFormat "%v:%p %h %t \"%r\" %>s %O \"%{User-Agent}i\" %D" timed`, `a:80 b [` + stamp + `] "-" 408 - "c d" 12`,
			"host=a|port=80|ip=b|time=" + stamp + "|request=-|status=408|bytes_sent=-|http_user_agent=c d|micros=12",
		},
		{`"%h %{ms}T%%" short`, "a 5%", "ip=a|millis=5"},
		{`%{%Y-%m-%d %T}t %U%q %400,501{X-Id}o`, "2024-03-01 10:00:00 /a?b -", "time=2024-03-01 10:00:00|path=/a?b|sent_http_x_id=-"},
		{`$host $status`, "a 200 more", ""},
		{`$host $status`, "a b", ""},
		{`$status $host`, "200 a b", ""},
		{`[$host] "$request"`, `[a] "open`, ""},
	} {
		template, err := Parse(c.format)
		if err != nil {
			t.Fatalf("%s: %v", c.format, err)
		}
		var got []string
		if values := make([]string, len(template.Variables)); template.Cut(c.line, values) {
			for i, v := range template.Variables {
				got = append(got, v.Name+"="+values[i])
			}
		}
		if got := strings.Join(got, "|"); got != c.want {
			t.Errorf("%s cuts %q into %q, want %q", c.format, c.line, got, c.want)
		}
	}
}

func TestRefusals(t *testing.T) {
	for _, format := range []string{"", "combined", "%h %", "%h %J", "$a\n$b"} {
		if _, err := Parse(format); err == nil {
			t.Errorf("%q was taken", format)
		}
	}
}
