<property><name>included.nested</name><value>beside the site files</value></property>
