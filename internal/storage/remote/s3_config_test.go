package remote_test

import (
	"cmp"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"mrx/internal/storage"
)

// fakeIssuer gives out credentials as STS and the metadata services do.
type fakeIssuer struct {
	mu    sync.Mutex
	asked int
}

func (f *fakeIssuer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.asked++
	later := time.Now().Add(time.Hour).UTC().Format(time.RFC3339)
	switch action := r.FormValue("Action"); {
	case strings.HasSuffix(r.FormValue("RoleArn"), "denied"):
		w.WriteHeader(http.StatusForbidden)
		fmt.Fprint(w, "<ErrorResponse><Error><Code>AccessDenied</Code><Message>hush</Message></Error></ErrorResponse>")
	case action != "":
		key, _ := signer(r)
		fmt.Fprintf(w, "<%[1]sResponse><%[1]sResult><Credentials><AccessKeyId>ROLE_OF_%s</AccessKeyId><SecretAccessKey>s</SecretAccessKey>"+
			"<SessionToken>t</SessionToken><Expiration>%s</Expiration></Credentials></%[1]sResult></%[1]sResponse>",
			action, key+r.FormValue("WebIdentityToken"), later)
	case r.Method == http.MethodPut:
		w.Header().Set("X-Aws-Ec2-Metadata-Token-Ttl-Seconds", "300")
		fmt.Fprint(w, "token")
	case strings.HasSuffix(r.URL.Path, "/"):
		fmt.Fprint(w, "role")
	default:
		fmt.Fprintf(w, `{"Code":"Success","AccessKeyId":"MACHINE","SecretAccessKey":"s","Token":"t","Expiration":%q}`, later)
	}
}

func signer(r *http.Request) (key, region string) {
	parts := regexp.MustCompile(`Credential=(\w+)/\d+/([\w-]+)/`).FindStringSubmatch(r.Header.Get("Authorization"))
	if parts == nil {
		return "", ""
	}
	return parts[1], parts[2]
}

func TestAWSSettings(t *testing.T) {
	const (
		keys     = "aws_access_key_id = OWN\naws_secret_access_key = hush\n"
		base     = "[profile base]\n" + keys
		role     = "role_arn = arn:aws:iam::1:role/r\n"
		services = "[services mine]\ns3 =\n  endpoint_url = $S3\nsts =\n  endpoint_url = $ISSUER\n"
		near     = "AWS_ENDPOINT_URL_S3=$S3 AWS_ENDPOINT_URL_STS=$ISSUER "
		envKeys  = "AWS_ACCESS_KEY_ID=ENV AWS_SECRET_ACCESS_KEY=hush "
		printed  = `{"Version":1,"AccessKeyId":"PRINTED","SecretAccessKey":"hush"`
	)
	for _, c := range []struct {
		name, env, config string
		// key signs the requests, unless they fail with refusal.
		key, region, refusal string
		asksIssuer           bool
	}{
		{name: "nothing is anonymous", env: near},
		{name: "a region alone is anonymous", env: near, config: "[default]\nregion = far-1\ndefaults_mode = auto\n"},
		{name: "profile", env: "AWS_PROFILE=p", config: "[profile p]\nregion = far-1\nendpoint_url = $S3\n" + keys, key: "OWN", region: "far-1"},
		{name: "keys beat a profile", env: near + envKeys + "AWS_PROFILE=base", config: base, key: "ENV"},
		{name: "half a pair", env: near + "AWS_SECRET_ACCESS_KEY=hush", refusal: "set both"},
		{name: "absent profile", env: near + "AWS_PROFILE=absent", refusal: "absent"},
		{name: "profile without keys", env: near + "AWS_PROFILE=p", config: "[profile p]\nregion = far-1\n", refusal: `"p" gives no credentials`},

		{name: "services beat endpoint_url", config: "[default]\nendpoint_url = $ISSUER\nservices = mine\n" + keys + services, key: "OWN"},
		{name: "a variable beats services", env: "AWS_ENDPOINT_URL=$S3",
			config: "[default]\nservices = other\n" + keys + "[services other]\ns3 =\n  endpoint_url = $ISSUER\n", key: "OWN"},
		{name: "absent services", config: "[default]\nservices = mien\n" + keys + services, refusal: "[services mien]"},

		{name: "process", env: near, config: "[default]\ncredential_process = echo '" + printed + "}'\n", key: "PRINTED"},
		{name: "failing process", env: near, config: "[default]\ncredential_process = exit 3\n", refusal: "credential_process failed: exit status 3"},
		{name: "garbled process", env: near, config: "[default]\ncredential_process = echo '" + printed + "'\n", refusal: "did not print JSON"},

		{name: "role", config: "[default]\nservices = mine\nsource_profile = base\n" + role + base + services, key: "ROLE_OF_OWN", asksIssuer: true},
		{name: "role at the endpoint for all", env: "AWS_ENDPOINT_URL_S3=$S3 AWS_ENDPOINT_URL=$ISSUER",
			config: "[default]\nsource_profile = base\n" + role + base, key: "ROLE_OF_OWN", asksIssuer: true},
		{name: "role at the profile's endpoint", env: "AWS_ENDPOINT_URL_S3=$S3",
			config: "[default]\nendpoint_url = $ISSUER\nsource_profile = base\n" + role + base, key: "ROLE_OF_OWN", asksIssuer: true},
		{name: "role from the environment", env: near + envKeys, config: "[default]\ncredential_source = Environment\n" + role, key: "ROLE_OF_ENV", asksIssuer: true},
		{name: "web identity", env: "AWS_ENDPOINT_URL_S3=$S3 AWS_ENDPOINT_URL=$ISSUER AWS_WEB_IDENTITY_TOKEN_FILE=$TOKEN AWS_ROLE_ARN=arn:aws:iam::1:role/r",
			key: "ROLE_OF_POD", asksIssuer: true},
		{name: "role denied", env: near, config: "[default]\nsource_profile = base\nrole_arn = arn:aws:iam::1:role/denied\n" + base,
			refusal: "STS refused AssumeRole (AccessDenied)", asksIssuer: true},
		{name: "role without a source", env: near, config: "[default]\n" + role, refusal: "gives no credentials"},
		{name: "role with MFA", env: near, config: "[default]\nsource_profile = base\nmfa_serial = m\n" + role + base, refusal: "MFA"},

		{name: "machine", env: near + "AWS_EC2_METADATA_DISABLED=false", key: "MACHINE", asksIssuer: true},
		{name: "machine's role, unasked", env: near, config: "[default]\ncredential_source = Ec2InstanceMetadata\n" + role, refusal: "AWS_EC2_METADATA_DISABLED=false"},
		{name: "container, unasked", env: near + "AWS_CONTAINER_CREDENTIALS_FULL_URI=$ISSUER/keys"},
		{name: "container", env: near + "AWS_CONTAINER_CREDENTIALS_FULL_URI=$ISSUER/keys AWS_EC2_METADATA_DISABLED=false", key: "MACHINE", asksIssuer: true},
	} {
		t.Run(c.name, func(t *testing.T) {
			f, issuer, dir := newFakeS3(t), new(fakeIssuer), t.TempDir()
			server := httptest.NewServer(issuer)
			defer server.Close()
			fill := strings.NewReplacer("$S3", os.Getenv("AWS_ENDPOINT_URL"), "$ISSUER", server.URL, "$TOKEN", filepath.Join(dir, "token")).Replace
			must(t, os.WriteFile(filepath.Join(dir, "token"), []byte("POD"), 0o600))
			must(t, os.WriteFile(filepath.Join(dir, "config"), []byte(fill(c.config)), 0o600))
			clearAWS(t)
			t.Setenv("AWS_CONFIG_FILE", filepath.Join(dir, "config"))
			t.Setenv("AWS_EC2_METADATA_SERVICE_ENDPOINT", server.URL)
			for variable := range strings.FieldsSeq(c.env) {
				name, value, _ := strings.Cut(variable, "=")
				t.Setenv(name, fill(value))
			}
			var key, region string
			requests := 0
			f.setMeddle(func(w http.ResponseWriter, r *http.Request) {
				requests++
				key, region = signer(r)
				if r.URL.Query().Has("location") {
					fmt.Fprint(w, "<LocationConstraint>told-1</LocationConstraint>")
					return
				}
				f.serve(w, r)
			})
			_, err := storage.List([]string{f.url}, "", nil)
			f.setMeddle(nil)
			server.Close()
			if (issuer.asked > 0) != c.asksIssuer {
				t.Errorf("the issuer of credentials got %d requests", issuer.asked)
			}
			if c.refusal != "" {
				wantError(t, err, c.refusal)
				if requests > 0 || strings.Contains(err.Error(), "hush") {
					t.Errorf("%d requests, and the error %q", requests, err)
				}
				return
			}
			must(t, err)
			if key != c.key || key != "" && region != cmp.Or(c.region, "told-1") {
				t.Errorf("signed by %q for %q", key, region)
			}
		})
	}
}
