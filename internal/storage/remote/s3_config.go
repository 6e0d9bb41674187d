package remote

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
	"github.com/minio/minio-go/v7/pkg/s3utils"
	"gopkg.in/ini.v1"
)

// newBucket sets up a client as the AWS tools do, except that it never asks a
// machine's metadata service for credentials.
func newBucket(name string) (store, error) {
	if s3utils.CheckValidBucketName(name) != nil {
		return nil, fmt.Errorf("%q is not a bucket's name; write s3://BUCKET/KEY, and name a server in AWS_ENDPOINT_URL", name)
	}
	profile, err := awsProfile()
	if err != nil {
		return nil, err
	}
	endpoint, err := url.Parse(cmp.Or(os.Getenv("AWS_ENDPOINT_URL_S3"), os.Getenv("AWS_ENDPOINT_URL"),
		profile["endpoint_url"], "https://s3.amazonaws.com"))
	if err != nil || endpoint.Scheme != "http" && endpoint.Scheme != "https" || endpoint.User != nil || strings.Trim(endpoint.Path, "/") != "" {
		return nil, errors.New("AWS_ENDPOINT_URL must be http:// or https://, a host and perhaps a port")
	}
	keys, err := awsCredentials()
	if err != nil {
		return nil, err
	}
	secure := endpoint.Scheme == "https"
	transport, err := minio.DefaultTransport(secure)
	if err != nil {
		return nil, err
	}
	transport.DialContext = dial
	transport.ResponseHeaderTimeout = 0 // dial watches for stalls
	client, err := minio.NewCore(endpoint.Host, &minio.Options{
		Creds:     keys,
		Secure:    secure,
		Transport: transport,
		// Without a region, the client asks for the bucket's.
		Region: cmp.Or(os.Getenv("AWS_REGION"), os.Getenv("AWS_DEFAULT_REGION"), profile["region"]),
		// The second try is how the client follows a bucket to its region.
		MaxRetries: 2,
	})
	if err != nil {
		return nil, err
	}
	return &bucket{name: name, client: client}, nil
}

// awsProfile returns the settings of the chosen profile, if it has any.
func awsProfile() (map[string]string, error) {
	home, _ := os.UserHomeDir() // without one, there is no such file
	path := cmp.Or(os.Getenv("AWS_CONFIG_FILE"), home+"/.aws/config")
	config, err := ini.LooseLoad(path)
	if err != nil {
		// The library's error quotes the line, which may be a secret.
		return nil, fmt.Errorf("%s is unreadable or not well formed", path)
	}
	name := cmp.Or(os.Getenv("AWS_PROFILE"), "default")
	if name == "default" && config.HasSection(name) {
		return config.Section(name).KeysHash(), nil
	}
	return config.Section("profile " + name).KeysHash(), nil
}

func awsCredentials() (*credentials.Credentials, error) {
	if (os.Getenv("AWS_ACCESS_KEY_ID") == "") != (os.Getenv("AWS_SECRET_ACCESS_KEY") == "") {
		return nil, errors.New("set both AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or neither")
	}
	keys := credentials.NewChainCredentials([]credentials.Provider{&credentials.EnvAWS{}, &credentials.FileAWSCredentials{}})
	if value, err := keys.GetWithContext(nil); err == nil && !value.SignerType.IsAnonymous() {
		return keys, nil
	}
	if name := os.Getenv("AWS_PROFILE"); name != "" {
		return nil, fmt.Errorf("the AWS profile %q gives no credentials; check AWS_PROFILE, or log in again", name)
	}
	return credentials.NewStatic("", "", "", credentials.SignatureAnonymous), nil
}
