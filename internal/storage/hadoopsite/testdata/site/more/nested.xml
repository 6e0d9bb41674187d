<property><name>included.nested</name><value>beside the including file</value></property>
