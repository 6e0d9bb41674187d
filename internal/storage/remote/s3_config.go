package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/feature/ec2/imds"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/aws/smithy-go/logging"
	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/s3utils"

	"mrx/internal/base/memory"
)

// newBucket sets up a client as the AWS tools do, except that it asks a
// metadata service for credentials only if the user says so.
func newBucket(name string) (store, error) {
	if s3utils.CheckValidBucketName(name) != nil {
		return nil, fmt.Errorf("%q is not a bucket's name; write s3://BUCKET/KEY, and name a server in AWS_ENDPOINT_URL", name)
	}
	ctx := context.Background()
	settings, err := loadAWS(ctx)
	if err != nil {
		return nil, err
	}
	endpoint, err := url.Parse(cmp.Or(settings.endpoint(ctx, "S3"), "https://s3.amazonaws.com"))
	if err != nil || endpoint.Scheme != "http" && endpoint.Scheme != "https" || endpoint.User != nil || strings.Trim(endpoint.Path, "/") != "" {
		return nil, errors.New("endpoint_url or AWS_ENDPOINT_URL must be http:// or https://, a host and perhaps a port")
	}
	keys, err := settings.credentials(ctx)
	if err != nil {
		return nil, err
	}
	memory.DropProgramPages() // the AWS library is not needed again until keys expire
	secure := endpoint.Scheme == "https"
	transport, err := minio.DefaultTransport(secure)
	if err != nil {
		return nil, err
	}
	transport.DialContext = dial
	transport.ResponseHeaderTimeout = 0 // dial watches for stalls
	b := &bucket{name: name, region: cmp.Or(settings.env.Region, settings.profile.Region)}
	b.connect = func(region string) (*minio.Core, error) {
		return minio.NewCore(endpoint.Host, &minio.Options{
			Creds:     keys,
			Secure:    secure,
			Transport: withoutExpires{transport},
			// Without a region, the client asks for the bucket's.
			Region: region,
			// The second try is how it then follows a bucket.
			MaxRetries: 2,
		})
	}
	return b, b.moveTo(b.region)
}

// withoutExpires hides a header that mrx does not need. HTTP allows `Expires: 0`,
// and the client takes that for the server's failure.
type withoutExpires struct{ http.RoundTripper }

func (t withoutExpires) RoundTrip(r *http.Request) (*http.Response, error) {
	answer, err := t.RoundTripper.RoundTrip(r)
	if err == nil {
		answer.Header.Del("Expires")
	}
	return answer, err
}

// awsSettings are those of the environment and of the chosen profile.
type awsSettings struct {
	env     config.EnvConfig
	profile config.SharedConfig
}

func loadAWS(ctx context.Context) (s awsSettings, err error) {
	if s.env, err = config.NewEnvConfig(); err != nil {
		return s, err
	}
	if (os.Getenv("AWS_ACCESS_KEY_ID") == "") != (os.Getenv("AWS_SECRET_ACCESS_KEY") == "") {
		return s, errors.New("set both AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or neither")
	}
	resolved, err := s.resolve(ctx)
	if err != nil {
		return s, err
	}
	for _, source := range resolved.ConfigSources {
		if profile, ok := source.(config.SharedConfig); ok {
			s.profile = profile
		}
	}
	// The library passes over this slip, and the request would go to Amazon.
	if name := s.profile.ServicesSectionName; name != "" && s.profile.Services.ServiceValues == nil {
		return s, fmt.Errorf("the AWS profile %q names [services %s], which is missing or empty", s.profile.Profile, name)
	}
	return s, nil
}

// mayAskMetadata reports whether AWS_EC2_METADATA_DISABLED is false. The AWS tools
// ask unless it is true, which elsewhere costs seconds and reaches a stranger.
func (s awsSettings) mayAskMetadata() bool {
	return s.env.EC2IMDSClientEnableState == imds.ClientEnabled
}

// resolve has the library read the settings, which contacts no server.
func (s awsSettings) resolve(ctx context.Context) (aws.Config, error) {
	metadata := imds.ClientDisabled
	if s.mayAskMetadata() {
		metadata = imds.ClientEnabled
	}
	options := []func(*config.LoadOptions) error{
		config.WithEC2IMDSClientEnableState(metadata),
		config.WithDefaultsMode(aws.DefaultsModeStandard), // "auto" would ask for the machine's region
		config.WithDefaultRegion("us-east-1"),             // for STS
		config.WithLogger(logging.Nop{}),
		config.WithCredentialsCacheOptions(func(o *aws.CredentialsCacheOptions) { o.ExpiryWindow = time.Minute }),
		config.WithAssumeRoleCredentialOptions(func(o *stscreds.AssumeRoleOptions) {
			if client, ok := o.Client.(*sts.Client); ok {
				o.Client = s.atEndpoint(ctx, client)
			}
		}),
		config.WithWebIdentityRoleCredentialOptions(func(o *stscreds.WebIdentityRoleOptions) {
			if client, ok := o.Client.(*sts.Client); ok {
				o.Client = s.atEndpoint(ctx, client)
			}
		}),
	}
	// Keys in the environment win over a profile, unless they are what its role is assumed with.
	if s.profile.CredentialSource == "Environment" {
		options = append(options, config.WithSharedConfigProfile(s.profile.Profile))
	}
	resolved, err := config.LoadDefaultConfig(ctx, options...)
	if _, wantsCode := errors.AsType[config.AssumeRoleTokenProviderNotSetError](err); wantsCode {
		return resolved, errors.New(`the AWS profile needs an MFA code; first run eval "$(aws configure export-credentials --format env)"`)
	}
	if err != nil {
		return resolved, fmt.Errorf("reading the AWS profile: %w", err)
	}
	return resolved, nil
}

// atEndpoint corrects a client that the library has made before it read the
// endpoint for all services, and that would therefore go to Amazon.
func (s awsSettings) atEndpoint(ctx context.Context, client *sts.Client) *sts.Client {
	endpoint := s.endpoint(ctx, sts.ServiceID)
	if endpoint == "" {
		return client
	}
	return sts.New(client.Options(), func(o *sts.Options) { o.BaseEndpoint = &endpoint })
}

// endpoint is a service's server in the AWS tools' order of precedence, or "" for Amazon's.
func (s awsSettings) endpoint(ctx context.Context, service string) string {
	if aws.ToBool(cmp.Or(s.env.IgnoreConfiguredEndpoints, s.profile.IgnoreConfiguredEndpoints)) {
		return ""
	}
	// Neither of these can fail.
	fromEnv, _, _ := s.env.GetServiceBaseEndpoint(ctx, service)
	fromProfile, _, _ := s.profile.GetServiceBaseEndpoint(ctx, service)
	return cmp.Or(fromEnv, s.env.BaseEndpoint, fromProfile, s.profile.BaseEndpoint)
}
