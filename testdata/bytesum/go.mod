module example.com/bytesum

go 1.26
