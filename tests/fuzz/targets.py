"""The fuzz targets, and the seeds that each starts from. A request's seed is a line and a body; see request.c."""

from __future__ import annotations

import bz2
import gzip
import io
import json
import lzma
import struct
import tarfile
import zipfile
from dataclasses import dataclass
from typing import Any


@dataclass
class Target:
    prefix: str
    seeds: list[bytes]
    program: str = "request"


def texts(*seeds: str) -> list[bytes]:
    return [seed.encode() for seed in seeds]


def reader(form: str, *seeds: str) -> Target:
    return Target(f"PUT /v1/graphs/g?format={form}&", texts(*seeds))


def zipped(files: dict[str, str]) -> bytes:
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as writer:
        for name, text in files.items():
            writer.writestr(zipfile.ZipInfo(name), text)
    return archive.getvalue()


def tarred(files: dict[str, str]) -> bytes:
    """Unlike a zip it has no checksum of the contents, so these survive mutation."""
    entries = []
    for name, text in files.items():
        entry = tarfile.TarInfo(name)
        entry.size = len(text)
        entries.append(entry.tobuf() + padded(text.encode(), tarfile.BLOCKSIZE))
    return b"".join(entries) + bytes(2 * tarfile.BLOCKSIZE)


def padded(data: bytes, unit: int) -> bytes:
    return data + bytes(-len(data) % unit)


def npy(element: str, fortran: bool, shape: str, values: bytes) -> bytes:
    header = f"{{'descr': '{element}', 'fortran_order': {fortran}, 'shape': {shape}, }}\n".encode()
    return b"\n\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header + values


def result(column: list[Any], **arrays: bytes) -> bytes:
    """A worker's result of two rows: nodes, and one further column."""
    parts = {"table/0/values": struct.pack("<2I", 0, 2)} | {f"table/1/{role}": data for role, data in arrays.items()}
    table = {"rows": 2, "columns": [["node", "node", "scalar", 0, False], ["c", *column, False]]}
    header = {"algorithm": "trial", "revision": 0, "params": {}, "summary": {"a": [1.5]}, "notes": ["n"]}
    header["provenance"] = {}
    sizes = {name: len(data) for name, data in parts.items()}
    index = json.dumps({"header": header | {"table": table}, "parts": sizes}).encode()
    return b"".join(padded(data, 64) for data in [struct.pack("<Q", len(index)) + index, *parts.values()])


EDGES = "source,target,weight\na,b,2\nb,c,0.5\n"
GRAPHML = """
<?xml version="1.0" encoding="UTF-8"?><graphml xmlns="http://graphml.graphdrawing.org/xmlns">
<key id="w" for="edge" attr.name="weight" attr.type="double"><default>1</default></key>
<key id="k" for="all" attr.name="on" attr.type="boolean"/><key id="n1.vector" for="node" attr.name="v"/>
<key id="y" for="node" yfiles.type="nodegraphics"/><graph edgedefault="directed">
<node id="a"><data key="k">true</data><data key="n1.vector">[1,2]</data><port name="p"/></node>
<node id="b"><data key="y"><NodeLabel>B &amp; co</NodeLabel></data><graph><node id="c"/></graph></node>
<edge id="e" source="a" target="c" directed="false"><data key="w">2.5</data></edge></graph></graphml>"""
GEXF = """
<gexf version="1.3"><graph defaultedgetype="directed" mode="dynamic" timeformat="date">
<attributes class="node"><attribute id="0" title="n" type="integer"><default>3</default></attribute>
<attribute id="1" title="v" type="listdouble"/></attributes><attributes class="edge"><attribute id="e2.time" title="t"
type="string"/></attributes><nodes><node id="a" label="A" start="2020-01-02"><attvalues><attvalue for="0" value="4"/>
<attvalue for="1" value="[1,2]"/></attvalues><color r="1" g="2" b="3"/><position x="1" y="2"/><size value="2"/></node>
<node id="b" pid="a"><spells><spell end="2021-01-01"/></spells></node></nodes>
<edges><edge source="a" target="b" weight="2" type="mutual" kind="k"/></edges></graph></gexf>"""
COLLECTION = {
    "s/S_A.txt": "1, 2\n2, 1\n3, 4\n4, 3\n",
    "s/S_graph_indicator.txt": "1\n1\n2\n2\n",
    "s/S_graph_labels.txt": "1\n-1\n",
}
ATTRIBUTES = {"s/S_node_attributes.txt": "1, 2\n3, 4\n5, 6\n7, 0.5\n", "s/S_edge_labels.txt": "0\n0\n1\n1\n"}
LINK = '<Relationship Id="{0}" Type="/worksheet" Target="worksheets/{0}"/>'
WORKBOOK = {
    "xl/workbook.xml": '<workbook><workbookPr date1904="1"/><sheets><sheet name="E" r:id="e.xml"/>'
    '<sheet name="Nodes" r:id="n.xml"/></sheets></workbook>',
    "xl/_rels/workbook.xml.rels": f"<Relationships>{LINK.format('e.xml')}{LINK.format('n.xml')}</Relationships>",
    "xl/worksheets/e.xml": '<worksheet><sheetData><row r="2"><c r="B2" t="s"><v>0</v></c><c t="s"><v>1</v></c></row>'
    '<row><c r="B3"><v>1</v></c><c><f>1</f><v>2.5E3</v></c><c s="1"><v>44280.5</v></c><c s="2"><v>0.5</v></c></row>'
    '<row><c r="C4"><v>3</v></c></row></sheetData><mergeCells><mergeCell ref="B3:B4"/></mergeCells></worksheet>',
    "xl/worksheets/n.xml": '<worksheet><sheetData><row><c t="inlineStr"><is><t>id</t></is></c><c t="str"><v>_x0041_'
    '</v></c></row><row><c><v>1</v></c><c t="b"><v>1</v></c></row></sheetData></worksheet>',
    "xl/sharedStrings.xml": "<sst><si><t>source</t></si><si><r><t>target</t></r><rPh><t>x</t></rPh></si></sst>",
    "xl/styles.xml": '<styleSheet><numFmts><numFmt numFmtId="164" formatCode="[Red]d\\ mmm"/></numFmts>'
    '<cellXfs><xf/><xf numFmtId="164"/><xf numFmtId="21"/></cellXfs></styleSheet>',
}
PART = "--bb\r\nContent-Disposition: form-data; "
FILE_PART = f'{PART}name="f"; filename="e.csv"\r\nContent-Type: text/csv\r\n\r\n{EDGES}\r\n'

TARGETS = {
    "csv": reader(
        "csv",
        "\n" + EDGES,
        '\nsep=;\r\nTitle\r\nFrom;To;Value;Type;when\r\n"a""1";"b\nc";1,5;Directed;2021-03-04T05:06:07+01:00\r\n',
        "\n% bip unweighted\n% 2 2 2\n1 2 1 1600000000\n2 1 3 1600000001\n",
        "\n# Directed graph\n# FromNodeId\tToNodeId\n0\t1\n1\t0\n",
        "\n0 1 {'weight': 4, 'c': 'r\\'d', 'v': [1, 2], 'b': True}\n1 2 {}\n",
        "\n:START_ID(u),:END_ID,n:int,v:float[],:TYPE\na,b,1,1;2,T\n",
        "header=true&source=2&target=t&weight=none&time=d&time_format=%25d/%25m/%25Y\nd|s|t\n03/04/2021|a|b\n",
        "delimiter=tab&decimal=,&types=z:text,v:number&source_type=u&target_type=i\nsrc\tdst\tz\tv\n1\t1\t007\t1,5\n",
        "directed=false&mirrored=true&encoding=latin1\nmember,source,target\nm,a,é\nm,é,a\nn,a,b\n",
    ),
    "adjacency": Target(
        "PUT /v1/graphs/g?format=",
        texts("adjlist\n# c\na b c\nb\nc a\n", "matrix\n0 1 2\n1 0 0\n2 0 1\n", "matrix\n,x,y\na,0,1.5\nb,,0\nc,1,1\n"),
    ),
    "json": reader(
        "json",
        '\n{"directed":true,"nodes":[{"id":1,"v":[1,2],"o":{"a":null},"s":"\\u00e9"},"b"],"edges":[[1,"b",2.5]]}',
        '\n{"links":[{"source":0,"target":1,"value":3}],"nodes":[{"name":"a"},{"name":"b"}],"multigraph":false}',
        '\n{"elements":{"nodes":[{"data":{"id":"a"},"position":{"x":1}}],'
        '"edges":[{"data":{"source":"a","target":"a"}}]}}',
        '\n{"options":{"type":"mixed"},"nodes":[{"key":"a","attributes":{"x":1}}],'
        '"edges":[{"source":"a","target":"b","undirected":true}]}',
        '\n{"members":[{"id":"m","label":1,"nodes":[{"id":0}],"edges":[[0,1]]},{"id":"n","edges":[[0,0]]}]}',
        '\n{"nodes":[{"id":"a"},{"id":"b"}],"adjacency":[[{"id":"b","weight":1}],[]]}',
        '\n{"from":"a","to":"b","time":"2021-03-04"}\n["b","c"]\n',
    ),
    "graphml": reader("graphml", GRAPHML),
    "gexf": reader("gexf", GEXF),
    "gml": reader(
        "gml",
        '\n# c\nCreator "x" graph [ directed 1 node [ id 1 label "A &amp; &#233;" graphics [ x 1.5 ] ]\n'
        "node [ id 2 v 1 v -2e3 ] edge [ source 1 target 2 value +INF ] edge [ source 2 target 2 weight 2 ] ]",
        '\ngraph [ node [ id 0 name "a" ] node [ id 1 n 4 ] edge [ source 0 target 1 value 2 ] ]',
    ),
    "pajek": reader(
        "pajek",
        '\n*Network n\n*Vertices 3\n1 "a b" 0.1 0.2 0.3 box ic Red\n2 c\n*Arcs :1 "r"\n1 2 2 c Blue\n*Edges\n2 3\n',
        "\n% c\n*Vertices 3 1\n*Edgeslist\n1 2 3\n*Partition p\n*Vertices 3\n1\n1\n2\n"
        "*Vector v\n*Vertices 3\n1\n2\n.5\n",
        "\n*Vertices 2\n*Matrix\n0 1\n2 0\n",
    ),
    "mtx": reader(
        "mtx",
        "\n%%MatrixMarket matrix coordinate real symmetric\n% c\n3 3 2\n2 1 1.5\n3 3 -1\n",
        "\n%%MatrixMarket matrix coordinate pattern general\n2 3 2\n1 3\n2 1\n",
        "\n%%MatrixMarket matrix array integer skew-symmetric\n3 3\n1\n0\n2\n",
    ),
    "npy": Target(
        "POST /v1/graphs/g/nodes?format=npy&",
        [
            npy("<f4", False, "(3, 2)", struct.pack("<6f", *range(6))),
            npy(">i8", True, "(3, 2)", struct.pack(">6q", *range(6))),
            npy("|b1", False, "(3,)", b"\1\0\1"),
        ],
    ),
    "tu": Target("PUT /v1/graphs/g?format=tu&", [b"\n" + zipped(COLLECTION), b"\n" + tarred(COLLECTION | ATTRIBUTES)]),
    "xlsx": Target("PUT /v1/graphs/g?format=xlsx&", [b"\n" + zipped(WORKBOOK), b"\n" + tarred(WORKBOOK)]),
    "dot": reader(
        "dot",
        "\n/* c */ strict digraph g { s=1; node [k=1] a:p:n -> {b c} -> subgraph s { edge [w=.5] d, e } [weight=2]}",
        '\n# c\ngraph { graph [x=y]; "a\\"" + "b\\\nc" -- <<b>d</b>> // e\nsubgraph s { -1 } 2 -- subgraph s {} }',
    ),
    "relations": Target(
        "PUT /v1/graphs/g?",
        texts("\na pp b c\nd\n", "format=sif\na b\tr\tc\t\n", 'format=triples\nhead,relation,tail\na,"r,s",b\n'),
    ),
    "unpack": Target(
        "PUT /v1/graphs/g?",
        [b"\n" + pack(EDGES.encode()) for pack in (gzip.compress, bz2.compress, lambda d: lzma.compress(d, preset=0))]
        + [b"\n" + zipped({"README": "", "e.csv": EDGES}), b"\n" + gzip.compress(tarred({"e.csv": EDGES}))]
        + [b"\n\x28\xb5\x2f\xfd\x20\x04\x21\0\0" + b"1 2\n", b"encoding=utf-16\n" + EDGES.encode("utf-16")]
        + texts("\n\ufeff" + EDGES),
    ),
    "multipart": Target(
        "PUT /v1/graphs/g?",
        texts(f"\n{FILE_PART}--bb--\r\n", f'\n{PART}name="a"\r\n\r\n1\r\n{FILE_PART}--bb--\r\n')
        + texts(f"\ntitle\r\n--bb \r\ncontent-disposition: form-data;\r\n name=file\r\n\r\n{EDGES}\r\n--bb--\r\nend"),
    ),
    "append": Target(
        "POST /v1/graphs/g/",
        texts(
            "edges\nsource,target,weight,type,new\n0,9,2,t,x\n",
            "nodes\nid,label,n,x,on,time\n1,b,2.5,,false,2020-01-01\n7,c,,1,true,\n",
            'nodes?node_type=u\n[{"id":1,"r":[1,2,3],"member":"m"}]',
            "nodes?column=v\n%%MatrixMarket matrix coordinate real general\n3 4 2\n1 4 1.5\n3 1 2\n",
            "members\nmember,label\nm,1\n",
        ),
    ),
    "request": Target(
        "",
        texts(
            "GET /v1/graphs/g/nodes?columns=node,v,r&sort=-n&where=label:a&where=on:true&limit=2&format=table\n",
            "GET /v1/graphs/g/edges?node=1&search=T&where=weight:2&offset=1&format=csv&verbatim\n",
            "GET /v1/graphs/g/nodes?where=time:2021-03-04&sort=label&format=npz\n",
            "POST /v1/graphs/g/run/pagerank?damping=0.5&sources=0&edge_type=t&weight=none&wait=1\n",
            'POST /v1/graphs/g/run/link_scores\n{"pairs":[[0,"1"],["\\u0032",2]],"metrics":["jaccard"],"beta":1e-2}',
            "POST /v1/graphs/g/run/link_scores?pairs=[[0,1]]\n",
            'POST /v1/graphs/g/run/kmeans?k=2\n{"features":["v",{"algorithm":"gdv","params":{"size":3}},{"job":"j"}]}',
            'POST /v1/graphs/g/remove\n{"nodes":[0],"edges":[[1,2]]}',
            'POST /v1/graphs/g/generate\n{"model":"sbm","sizes":[2,3],"p_in":0.5,"p_out":null}',
            'POST /v1/jobs\n{"algorithm":"degree","graph":"g","params":{"seed":99999999999999999999}}',
        ),
    ),
    "tokenizer": Target(
        "",
        texts(
            '{"a": [1, -0.5e+3, true, false, null],\r\n"b": {"c": [], "": {}}}',
            r'["\"\\\/\b\f\n\r\t", "\u00e9\ud83d\ude00", "é€😀"]',
            "[" * 64 + "]" * 64,
        ),
        program="tokenizer",
    ),
    "wire": Target(
        "",
        [
            result(["f64", "fixed", 2], values=struct.pack("<4d", 1, 2, 3, 4), nulls=b"\0\1"),
            result(["text", "scalar", 0], values=bytes(8), ends=struct.pack("<Q", 2), bytes=b"a\0"),
            result(["time", "scalar", 0], values=struct.pack("<2q", -1, 1 << 50)),
            result(["node", "ragged", 0], values=bytes(4), offsets=struct.pack("<3Q", 0, 0, 1)),
            result(["f32", "sparse", 3], values=bytes(4), offsets=struct.pack("<3Q", 0, 1, 1), indices=b"\2\0\0\0"),
        ],
        program="wire",
    ),
}
