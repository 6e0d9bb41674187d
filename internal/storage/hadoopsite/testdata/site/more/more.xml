<configuration xmlns:xi="http://www.w3.org/2001/XInclude">
  <property><name>included</name><value>more</value></property>
  <property><name>included.then.set</name><value>more</value></property>
  <xi:include href="nested.xml"/>
</configuration>
