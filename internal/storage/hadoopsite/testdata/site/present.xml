<configuration>
  <property><name>fallback.unused</name><value>present</value></property>
</configuration>
