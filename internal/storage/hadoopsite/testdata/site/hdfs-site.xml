<?xml version="1.0" encoding="ISO-8859-1"?>
<configuration>
  <property><name>latin</name><value>é</value></property>
  <property><name>later.wins</name><value>hdfs</value></property>
  <property><name>final.stays</name><value>hdfs</value></property>
  <property><name>final.short</name><value>hdfs</value></property>
  <property><name>final.without.value</name><value>hdfs</value></property>
  <property><name>empty.keeps</name><value></value></property>
</configuration>
