/* Small files in every format but CSV, as other programs write them, and what each must come to. */
#include <archive.h>
#include <archive_entry.h>

#include "core/io/read.h"
#include "core/io/write.h"
#include "tests/support/unit.h"

/* In the file ' stands for ". The graph is "directed" or "undirected", and then each table with rows as CSV, with a
 * space for each line's end and " | " before each table. */
typedef struct {
    const char *file, *graph, *format;
} sample;

#define GRAPHML(keys, graph) "<graphml>" keys "<graph edgedefault='undirected'>" graph "</graph></graphml>"
#define MTX "%%MatrixMarket matrix "

static const sample samples[] = {
    /* JSON */
    {"{'directed':true,'nodes':['a',{'id':7,'v':[1,2.5],'o':{'k':['x']},'s':'4','b':true}],'edges':[['a',7,0.5],['7','"
     "c']]}",
     "directed | node,v_0,v_1,o,s,b a,,,,, 7,1,2.5,\"{\"\"k\"\":[\"\"x\"\"]}\",4,true c,,,,, | "
     "source,target,weight a,7,0.5 7,c,1"},
    {"[{'from':9007199254740993,'to':'007'}]",
     "undirected | node 9007199254740993 007 | source,target 9007199254740993,007"},
    {"[[0,1,1],[1,2,1],[2,0,1]]", "undirected | node 0 1 2 | source,target,weight 0,1,1 1,2,1 2,0,1"},
    {"[[0,1,5],[2,0,3],[1,2,0]]", "undirected | node 0 1 2 | source,target,weight 0,1,5 2,0,3 1,2,0", "json"},
    {"['a','b']\n['b','c',{'weight':2}]\n", "undirected | node a b c | source,target,weight a,b,1 b,c,2"},
    {"{'source':'a','target':'b','nodes':[1]}\r\n{'Target':'c','Source':'b'}",
     "undirected | node a b c | source,target,nodes_0 a,b,1 b,c,"},
    {"{'links':[{'source':1,'target':0,'value':3}],'nodes':[{'name':'A'},{'name':'B'}]}",
     "undirected | node,label 0,A 1,B | source,target,value 1,0,3"},
    {"{'nodes':[{'name':'1'},{'name':'0'}],'links':[{'source':'1','target':'0'}]}",
     "undirected | node,label 0,1 1,0 | source,target 0,1"},
    {"{'nodes':[{'id':'a'},{'id':'b'}],'links':[{'source':1,'target':0}]}",
     "undirected | node a b | source,target b,a"},
    {"{'nodes':[{'id':'a'},{'id':'b'}],'links':[{'source':{'id':'b','x':1},'target':{'id':'a'}}]}",
     "undirected | node a b | source,target b,a"},
    {"{'directed':false,'graph':{'name':'g'},'nodes':[{'id':[0,1]},{'id':2}],'adjacency':[[{'id':2}],[{'id':[0,1]}]]}",
     "undirected | node \"[0,1]\" 2 | source,target \"[0,1]\",2"},
    {"{'elements':{'nodes':[{'data':{'id':'a','x':'kept'},'position':{'x':1,'y':2}}],"
     "'edges':[{'data':{'id':'e','source':'a','target':'a'}}]}}",
     "directed | node,x,position_x,y a,kept,1,2 | source,target,id a,a,e"},
    {"[{'group':'edges','data':{'source':'a','target':'b'}},{'group':'nodes','data':{'id':'b'}}]",
     "directed | node b a | source,target a,b"},
    {"{'nodes':[{'key':'a','attributes':{'n':1}},{'key':'b'}],'edges':[{'source':'a','target':'a'},"
     "{'source':'a','target':'b','undirected':true}],'options':{'type':'mixed'}}",
     "directed | node,n a,1 b, | source,target a,a a,b b,a"},
    {"{'graph':{'directed':true,'nodes':{'a':{'label':'A'}},'edges':[{'source':'a','target':'b','metadata':{'k':1}}]}}",
     "directed | node,label a,A b, | source,target,k a,b,1"},
    {"{'members':[{'edges':[[1,2]],'id':'m','label':1},{'id':'n','nodes':[1]}]}",
     "undirected | node,member m/1,m m/2,m n/1,n | source,target m/1,m/2 | member,label m,1 n,"},
    {"{'nodes':[{'id':'NaN','x':NaN,'s':'\\'NaN\\\\','v':[1,NaN]},{'id':'-Infinity','x':1.5,'s':NaN,'v':[-Infinity,-2]}"
     "],"
     "'links':[{'source':'NaN','target':'NaN','k': Infinity}]}",
     "undirected | node,x,s,v_0,v_1 NaN,,\"\"\"NaN\\\",1, -Infinity,1.5,,,-2 | source,target,k NaN,NaN,"},
    {"[{'source':1,'target':2,'member':'m','k':3},{'source':1,'target':2,'member':7}]",
     "undirected | node,member m/1,m m/2,m 7/1,7 7/2,7 | source,target,k m/1,m/2,3 7/1,7/2, | member m 7"},
    {"[{'targetId':1,'sourceId':2},{'protein1':'a','protein2':'b'}]",
     "undirected | node 2 1 a b | source,target 2,1 a,b"},
    {"{'config':{},'network':{'items':[{'id':1,'label':'A'},{'id':2}],'links':[{'source_id':1,'target_id':2}]}}",
     "undirected | node,label 1,A 2, | source,target 1,2"},
    {"{'network':{'k':1},'from':1,'to':2}", "undirected | node 1 2 | source,target,network 1,2,\"{\"\"k\"\":1}\""},
    {"{'type':'node','id':'0','properties':{'age':4}}\n{'type':'node','id':'1'}\n{'id':'0','type':'relationship',"
     "'label':'KNOWS','properties':{'type':'old'},'start':{'id':'1'},'end':{'id':'0'}}",
     "directed | node,age 0,4 1, | source,target,id,type,properties_type 1,0,0,KNOWS,old"},
    {"{'graph':{'directed':true,'edges':[{'source':1,'target':2,'directed':false},{'source':2,'target':3}]}}",
     "directed | node 1 2 3 | source,target 1,2 2,3 2,1"},
    {"{'graphs':[{'id':'g','directed':false,'edges':[{'source':1,'target':2,'directed':true}]}]}",
     "directed | node,member g/1,g g/2,g | source,target g/1,g/2 | member,directed g,false"},

    /* GraphML */
    {"\n <?xml version='1.0' encoding='utf-16'?>" GRAPHML("", "<node id='é'/>"), "undirected | node é"},
    {GRAPHML("", "<edge source='2' target='1'/><node id='3'/><edge source='4' target='3'/>"),
     "undirected | node 2 1 3 4 | source,target 2,1 4,3"},
    {"<g:graphml xmlns:g='u'><g:graph><g:node id='a'/></g:graph></g:graphml>", "undirected | node a"},
    {GRAPHML("<key id='c' for='node' attr.name='zip' attr.type='string'><default>007</default></key>"
             "<key id='w1' for='edge' attr.name='weight' attr.type='long'/>"
             "<key id='w2' for='edge' attr.name='weight' attr.type='double'/><key id='f' attr.name='f' "
             "attr.type='boolean'/>",
             "<node id='a'><data key='f'> 1 </data></node><node id='b'><data key='c'>1<![CDATA[<]]>&amp;</data></node>"
             "<edge source='a' target='b'><data key='w1'>2</data></edge>"
             "<edge id='e' source='b' target='b'><data key='w2'>0x1p-1</data><data key='f'>False</data></edge>"),
     "undirected | node,zip,f a,007,true b,1<&, | source,target,weight,id,f a,b,2,, b,b,0.5,e,false"},
    {GRAPHML("", "<node id='g'><graph edgedefault='directed'><node id='g::a'/></graph><data key='k'>3</data></node>"
                 "<edge source='g' target='g::a' directed='true'/><edge source='g' target='c'/>"),
     "directed | node,parent,k g,,3 g::a,g, c,, | source,target g,g::a g,c c,g"},
    {GRAPHML("<key id='d' for='node' yfiles.type='nodegraphics'/>",
             "<node id='n'><data key='d'>\n<y:ShapeNode><y:Geometry x='1.5'/><y:NodeLabel>Zo&#235;<y:LabelModel/>\n"
             "</y:NodeLabel></y:ShapeNode></data></node>"),
     "undirected | node,x,label n,1.5,Zoë"},
    {GRAPHML("<key id='d' attr.name='note'/>",
             "<node id='n'><data key='d'>a &lt; <h:b c='&amp;'>b<br/></h:b>&amp;</data></node><node id='m'><data "
             "key='d'>&lt;</data></node>"),
     "undirected | node,note n,\"a &lt; <h:b c=\"\"&amp;\"\">b<br></br></h:b>&amp;\" m,<"},
    {"<?xml version='1.0' encoding='windows-1252'?>" GRAPHML("", "<node id='\x80'/>"), "undirected | node €"},
    {"<!DOCTYPE g SYSTEM 'g.dtd' [<!-- &e; -->]>" GRAPHML("", "<!-- &e; --><node id='&lt;&#233;&amp;e;'/>"),
     "undirected | node \"<é&e;\""},
    {GRAPHML("", "<node id='a'><data key='k'>1</data><port name='p'><data key='k'>2</data></port><port name='q'/>"
                 "<graph><data key='k'>3</data><node id='b'/></graph></node>"),
     "undirected | node,k,ports,graph_k,parent a,1,\"p k=2; q\",3, b,,,,a"},
    {GRAPHML("", "<node id='g'><graph edgedefault='directed'><node id='h'><graph><edge source='a' target='b'/></graph>"
                 "</node><edge source='b' target='c' directed='false'/></graph></node><edge source='g' target='a'/>"),
     "directed | node,parent g, h,g a, b, c, | source,target a,b b,c g,a c,b a,g"},
    {GRAPHML(
         "<key id='d' for='node' yfiles.type='nodegraphics'/>",
         "<node id='n'><data key='d'><y:Realizers active='0'><y:GroupNode><y:NodeLabel>Open</y:NodeLabel>"
         "</y:GroupNode><y:GroupNode><y:NodeLabel>Folder 1</y:NodeLabel></y:GroupNode></y:Realizers></data></node>"),
     "undirected | node,label n,Open"},
    {GRAPHML("<key id='a.copy' attr.name='k'/><key id='a.vector' attr.name='v'/>",
             "<node id='n'><data key='a.copy'>1</data><data key='a.vector'>x</data></node>"),
     "undirected | node,k,v n,1,x"},

    /* GEXF */
    {"<gexf><graph><attributes class='node'><attribute id='0' title='size' "
     "type='integer'><default>1</default></attribute>"
     "</attributes><attributes class='edge'><attribute id='0' title='k' type='string'/></attributes><nodes>"
     "<node id='a' label='1'><viz:size value='9'/><viz:color r='255' g='0' b='16'/><viz:position x='1' y='2'/></node>"
     "<node id='b' pid='a'><attvalues><attvalue for='0' value='2' end='5'/><attvalue for='0' value='3' start='5'/>"
     "</attvalues></node></nodes><edges><edge source='a' target='b' weight='2'><attvalues><attvalue for='0' value='v'/>"
     "</attvalues></edge></edges></graph></gexf>",
     "undirected | node,size,label,xml_size,color,x,y,parent,history a,1,1,9,\"#ff0010\",1,2,, "
     "b,3,,,,,,a,\"size=2 end=5; size=3 start=5\" | source,target,weight,k a,b,2,v"},
    {"<gexf><graph><attributes class='edge'><attribute id='weight' title='Poids' type='float'/></attributes>"
     "<edge source='a' target='b'><attvalue for='weight' value='3'/></edge></graph></gexf>",
     "undirected | node a b | source,target,weight a,b,3"},

    /* GML */
    {"Author 'a b'\nYear 1999\ngraph [\nnode [\nid 1\n]\n]\n", "undirected | node 1"},
    {"Creator 'me' # note\ngraph[directed 1 node[id 5 label 'Zo&euml; &#8364;&amp; R&D' graphics[x 1.5] p 1 p 2]\n"
     "node\n[\nid 6 label 'two\nlines' t 'a' t 'b' ] edge [ source 6 target 5 value 2 ]]",
     "directed | node,label,graphics_x,p_0,p_1,t 5,Zoë €& R&D,1.5,1,2, 6,\"two lines\",,,,\"[\"\"a\"\",\"\"b\"\"]\" | "
     "source,target,value 6,5,2"},

    /* Pajek */
    {"# Infomap\n*Vertices 2\n# id name\n*Links 1\n1 2\n\x1a", "directed | node 1 2 | source,target 1,2"},
    {"% note\n*Network n\n*Vertices 3\n1 'a 'b' &#34;c' 0.1 0.2 box ic Red\n2 c\n*Arcs\n*Edges\n1 2 2.5 c Blue\n3 1\n",
     "undirected | node,label,x,y,shape,ic 1,\"a \"\"b\"\" \"\"c\",0.1,0.2,box,Red 2,c,,,, 3,,,,, | "
     "source,target,weight,c 1,2,2.5,Blue "
     "3,1,1,"},
    {"*vertices 3\n*arcslist :1 'likes'\n1 2 3\n*edgeslist\n2 3\n*Partition side\n*Vertices 3\n1\n1\n2\n",
     "directed | node,side 1,1 2,1 3,2 | source,target,type 1,2,likes 1,3,likes 2,3, 3,2,"},
    {"Monks\n*Vertices 3\n*Arcslist\n1 2 -3\n", "directed | node 1 2 3 | source,target,weight 1,2,1 1,3,-1"},
    {"*Vertices 3 1\n*Matrix\n0 4\n", "undirected | node,type 1,left 2,right 3,right | source,target,weight 1,3,4"},
    {"*Network n\n*Description 'x'\n*Vertices 2\n1 'a' ic Red 0.6 0.5 circle\n2 b box 1 2\n*Edges\n1 2 c Red 3\n",
     "undirected | node,label,ic,x,y,shape 1,a,Red,0.6,0.5,circle 2,b,,1,2,box | source,target,c,weight 1,2,Red,3"},
    {"*Vertices 1\n1 'a'\n*Edges\n*Vector label\n*Vertices 1\n7\n", "undirected | node,label,label_2 1,a,7"},

    /* Matrix Market */
    {MTX "coordinate pattern symmetric\n% note\n\n3 3 2\n2 1\n2 2\n",
     "undirected | node 1 2 3 | source,target 2,1 2,2"},
    {"%MatrixMarket MATRIX Coordinate Real General\n1 2 1\n1 2 -1e-3",
     "undirected | node,type left/1,left right/1,right right/2,right | source,target,weight left/1,right/2,-0.001"},
    {MTX "array integer skew-symmetric\n3 3\n1\n0\n2\n",
     "directed | node 1 2 3 | source,target,weight 2,1,1 1,2,-1 3,2,2 2,3,-2"},
    {MTX "coordinate real skew-symmetric\n3 3 2\n2 1 5\n2 3 7\n",
     "directed | node 1 2 3 | source,target,weight 2,1,5 1,2,-5 2,3,7 3,2,-7"},
    {MTX "array real general\n2 2\n0\n1\n0\n0\n", "directed | node 1 2 | source,target 2,1"},
    {"# from R\n" MTX "coordinate pattern general\n2 2 1\n1 2\n", "directed | node 1 2 | source,target 1,2"},

    /* DOT */
    {"/* a\n b */ # c\ndigraph 'my [g]' { graph [rankdir=LR] a -> b -> c [weight=2]; d // e\n}",
     "directed | node a b c d | source,target,weight a,b,2 b,c,2"},
    {"strict Graph { a--b [k=1]; b--a [k=2] [j=x]; a--a }", "undirected | node a b | source,target,k,j a,b,2,x a,a,,"},
    {"digraph { {a b a} -> {c -> d} -> e, f }",
     "directed | node a b c d e f | source,target c,d a,c a,d b,c b,d c,e c,f d,e d,f"},
    {"graph { a; node [k=1, label='\\N'] b; { node [k=2] edge [w=3] c -- a } d -- b [w='']; b [k=4;] }",
     "undirected | node,k a, b,4 c,2 d,1 | source,target,w c,a,3 d,b,"},
    {"digraph { subgraph s { node [k=1] a } size='1,2' z -> subgraph s { b } }",
     "directed | node,k,subgraph a,1,s z,, b,1,s | source,target z,a z,b"},
    {"digraph { a:p:ne -> b:s; -1.5->.5 }",
     "directed | node a b -1.5 .5 | source,target,tailport,headport a,b,p:ne,s -1.5,.5,,"},
    {"graph { 'a' +\n 'b\\\nc' -- 'node'; 'q\\'\\\\' -- <<b>é</b>> }",
     "undirected | node abc node \"q\"\"\\\\\" <b>é</b> | source,target abc,node \"q\"\"\\\\\",<b>é</b>"},

    /* SIF and triples */
    {"a pp b c\nd\nc pd a\n", "undirected | node a b c d | source,target,type a,b,pp a,c,pp c,a,pd"},
    {"p 53\tbinds to\tm 2\t\nx\t\t\n", "undirected | node p 53 m 2 x | source,target,type p 53,m 2,binds to", "sif"},
    {"007\tis a\t8\n8\tis a\t007\n", "directed | node 007 8 | source,target,type 007,8,is a 8,007,is a", "triples"},
    {"head,relation,tail\na,1,b\n", "directed | node a b | source,target,type a,b,1", "triples"},

    /* Adjacency lists and matrices */
    {"#script.py\n# GMT\n# \na b c\nb a\nc: a\nd\n", "undirected | node a b c d | source,target a,b a,c", "adjlist"},
    {"New York,b,c\nb\nc,b,\n", "undirected | node New York b c | source,target New York,b New York,c c,b", "adjlist"},
    {"0 1 0\n1 0 1\n0 1 0\n", "undirected | node 1 2 3 | source,target 1,2 2,3", "matrix"},
    {";b;a\na;1,5;0\nb;;2\n", "directed | node a b | source,target,weight a,b,1.5 b,a,2", "matrix"},
    {"'7' '8'\n'7' 0 1\n'8' 0 0\n", "directed | node 7 8 | source,target 7,8", "matrix"},
    {"a,b\n0,1\n1,0\n", "undirected | node a b | source,target a,b", "matrix"},
    {"who,x\nann,1\n", "undirected | node,type left/ann,left right/x,right | source,target left/ann,right/x", "matrix"},
};

static const struct {
    const char *file;
    ew_status status;
    const char *part;
    uint64_t line;
    const char *format;
} faults[] = {
    {"{'edges':[\n['a','b'],\n", EW_INVALID_INPUT, "ends early", 3},
    {"{'edges':[\n['a','b',NaN]]}", EW_INVALID_INPUT, "weight 'NaN'", 2},
    {"[['a','b',1],\n['a',NaN]]", EW_INVALID_INPUT, "An id must", 2},
    {"\n\n<graphml><node/>", EW_INVALID_INPUT, "no id", 3},
    {"<graph label='g' xmlns='u'>\n<node id='1'/>", EW_INVALID_INPUT, "<graph>", 1},
    {"c a path\np edge 3 2\ne 1 2\ne 2 3\n", EW_INVALID_INPUT, "DIMACS"},
    {"```csv \nsource,target\na,b\n```\n", EW_INVALID_INPUT, "Markdown fence"},
    {"%% Matrix Market matrix coordinate real general\n2 2 1\n1 2 5\n", EW_INVALID_INPUT, "begins with '%%", 1},
    {"Roads\n%%MatrixMarket matrix coordinate real general\n2 2 1\n1 2 5\n", EW_INVALID_INPUT, "begins with '%%", 1},
    {"*Vertices 3\n*Edges 2\n1 2\n", EW_INVALID_INPUT, "1 edges, and not 2", 3},
    {"*Vertices 3\n1 a\n2 b\n", EW_INVALID_INPUT, "2 of its 3", 3},
    {"{'edges':[\n['a','b','heavy']]}", EW_INVALID_INPUT, "heavy", 2},
    {"[['a','b'],\n['a',null]]", EW_INVALID_INPUT, "An id must", 2},
    {"[['a','b\\u0000']]", EW_INVALID_INPUT, "\\u0000", 1},
    {"[['a','b'],\n['ann\\ud83d','ann\\ud83e']]", EW_INVALID_INPUT, "\\ud83d, half of a surrogate pair", 2},
    {"[['a','b'],\n['a','\xff']]", EW_INVALID_INPUT, "not UTF-8", 2},
    {"# note\n{'source':'a','target':'b'}\n", EW_INVALID_INPUT, "not JSON", 1},
    {"{'edges':[[1,2]]}\n{'edges':[[1,2]]}", EW_INVALID_INPUT, "second graph", 2},
    {"{'source':{'0':'a'},'target':{'0':'b'}}", EW_INVALID_INPUT, "orient='records'", 1},
    {"{'columns':['source','target'],'index':[0],'data':[['a','b']]}", EW_INVALID_INPUT, "orient='records'", 1},
    {"*Vertices 2\n*Edges\n0 1\n", EW_INVALID_INPUT, "counts from 1", 3},
    {"{'graph':{'nodes':[1],'hyperedges':[{'nodes':[1]}]}}", EW_INVALID_INPUT, "hyperedge", 1},
    {"[[0,1,1],[1,0,0],[1,0,0]]", EW_AMBIGUOUS_INPUT, "adjacency matrix"},
    {"[[0,2.5,7],[4,0,3],[1,9,0]]", EW_AMBIGUOUS_INPUT, "adjacency matrix"},
    {MTX "coordinate real skew-symmetric\n2 2 2\n2 1 5\n1 2 -5\n", EW_INVALID_INPUT, "one triangle", 4},
    {"[[0,1,1,0]]", EW_INVALID_INPUT, "[source, target]", 1},
    {"[{'payer':'a','payee':{}}]", EW_INVALID_INPUT, "source= and target=", 1},
    {"{'source':['a','b'],'target':['b','c']}", EW_INVALID_INPUT, "is a list", 1},
    {"{'nodes':['a'],'ties':[['a','a']]}", EW_INVALID_INPUT, "\"ties\""},
    {"{'nodes':[{'name':'a'}],'links':[[0,1]]}", EW_INVALID_INPUT, "'1'"},
    {"{'nodes':[{'id':'a'},{'name':'b'}]}", EW_INVALID_INPUT, "no id", 1},
    {"{'members':[{'id':1,'nodes':[1]},{'id':1}]}", EW_INVALID_INPUT, "Two members", 1},
    {"{'nodes':[],'edges':[]}", EW_INVALID_INPUT, "no nodes"},
    {"<graphml>\n<graph>\n<node id='a'/>", EW_INVALID_INPUT, "ends early", 3},
    {GRAPHML("", "\n<node id='a&b'/>"), EW_INVALID_INPUT, "not well-formed", 2},
    {GRAPHML("", "<edge source='a'/>"), EW_INVALID_INPUT, "target", 1},
    {GRAPHML("", "<hyperedge/>"), EW_INVALID_INPUT, "hyperedge", 1},
    {GRAPHML("<graph/>", ""), EW_INVALID_INPUT, "second graph", 1},
    {"<!DOCTYPE g [<!ENTITY e SYSTEM 'other.xml'>]>" GRAPHML("", "&e;"), EW_INVALID_INPUT, "external entity", 1},
    {"<!DOCTYPE g SYSTEM 'g.dtd'>" GRAPHML("", "\n&e;"), EW_INVALID_INPUT, "undefined entity", 2},
    {"<!DOCTYPE g SYSTEM 'g.dtd'>" GRAPHML("", "\n<node id='Ren&eacute;'/>"), EW_INVALID_INPUT, "&eacute;", 2},
    {"<!DOCTYPE g SYSTEM 'g.dtd' [<!ATTLIST node k CDATA '&e;'>]>" GRAPHML("", ""), EW_INVALID_INPUT, "&e;", 1},
    {"<!DOCTYPE g [<!ENTITY a 'x'><!ENTITY b '&a;'>]>" GRAPHML("", "&b;"), EW_INVALID_INPUT, "declares the entity", 1},
    {GRAPHML("<key id='k' attr.name='a'/><key id='k' attr.name='b'/>", ""), EW_INVALID_INPUT, "have one id", 1},
    {"graph [ directed 'maybe' ]", EW_INVALID_INPUT, "0 or 1", 1},
    {"graph [ node [ id 1 ] ]\nedge [ source 1 target 1 ]", EW_INVALID_INPUT, "outside the graph", 2},
    {"graph [ node [ id 1 graph [ node [ id 2 ] ] ] ]", EW_INVALID_INPUT, "nested", 1},
    {GRAPHML("", "\n<node/>\n<<"), EW_INVALID_INPUT, "no id", 2},
    {"<!DOCTYPE html><html>", EW_INVALID_INPUT, "<html>", 1},
    {"graph [\nnode [ id 1 ]\n", EW_INVALID_INPUT, "ends early", 2},
    {"graph [\nnode [ id 1 label 'a ]\n]", EW_INVALID_INPUT, "never closed", 2},
    {"graph [ node [ label 'a' ] ]", EW_INVALID_INPUT, "no 'id'", 1},
    {"graph [ node [ id 1 2 ] ]", EW_INVALID_INPUT, "needs a key", 1},
    {"*Vertices 2\n*Edges\n1 3\n", EW_INVALID_INPUT, "from 1 to 2", 3},
    {"*Vertices 2\n*Edges\n1 2 heavy\n", EW_INVALID_INPUT, "heavy", 3},
    {"*Vertices 2\n*Matrix\n0 1\n", EW_INVALID_INPUT, "ends early", 3},
    {"*Vertices 1\n1 New York 0.1 0.2\n", EW_INVALID_INPUT, "in quotes", 2},
    {"a 1\nb {}\n", EW_INVALID_INPUT, "braces", 2, "adjlist"},
    {"*Vertices 99999999999\n", EW_TOO_LARGE, "99999999999", 1},
    {MTX "coordinate real general\n2 2 9000000000000\n1 2 1\n", EW_INVALID_INPUT, "ends early", 3},
    {MTX "coordinate pattern general\n2 2 1\n1 2\n2 1\n", EW_INVALID_INPUT, "more than the 1", 4},
    {MTX "coordinate pattern general\n2 2 1\n1 2 5\n", EW_INVALID_INPUT, "more numbers", 3},
    {MTX "coordinate pattern general\n2 2 1\n0 1\n", EW_INVALID_INPUT, "from 1 to 2", 3},
    {MTX "coordinate pattern general\n3000000000 3000000000 1\n1 1\n", EW_TOO_LARGE, "3000000000", 2},
    {MTX "coordinate complex hermitian\n", EW_INVALID_INPUT, "complex", 1},
    {"digraph G {\na -> b\n", EW_INVALID_INPUT, "ends early", 2},
    {"digraph {\na -- b }", EW_INVALID_INPUT, "is a digraph", 2},
    {"graph {\na -- 'b\n}\n", EW_INVALID_INPUT, "never closed", 2},
    {"graph {\na /* b\n}\n", EW_INVALID_INPUT, "never closed", 2},
    {"graph { new-york -- b }", EW_INVALID_INPUT, "'new-york' is no name", 1},
    {"graph { 2nd }", EW_INVALID_INPUT, "'2nd' is no name", 1},
    {"graph { a -- node }", EW_INVALID_INPUT, "needs a node", 1},
    {"graph {\na -- b [weight=heavy]\n\nc }", EW_INVALID_INPUT, "heavy", 2},
    {"graph { a }\ngraph { b }", EW_INVALID_INPUT, "second graph", 2},
    {"graph {{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{{", EW_TOO_LARGE, "nested", 1},
    {"a pp b\nc pp\n", EW_INVALID_INPUT, "2 cells", 2, "sif"},
    {"a r b\nb r c\nc r d e\n", EW_INVALID_INPUT, "4 cells", 3, "triples"},
    {"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", EW_INVALID_INPUT, ".xls"},
    {"a,b\n", EW_INVALID_INPUT, "no Excel workbook", 0, "xlsx"},
    {"0,1,0\n1,0,1\n0,1\n", EW_INVALID_INPUT, "2 cells", 3, "matrix"},
    {"a,b\n0,1\nx,0\n", EW_INVALID_INPUT, "'x'", 3, "matrix"},
    {"1, 2\n", EW_INVALID_INPUT, "_A.txt", 0, "tu"},
};

static ew_status read_bytes(ew_task *t, const ew_buffer *file, size_t step, ew_builder *builder, ew_dataset *d) {
    ew_source source = source_of(t, file->data, file->size, step);
    return ew_read_file(t, source, SIZE_MAX, builder, d);
}

static ew_buffer file_of(ew_task *t, const char *text) {
    ew_buffer file = {0};
    assert_ok(ew_buffer_printf(t, &file, "%s", text));
    for (char *quote = file.data; (quote = strchr(quote, '\''));)
        *quote = '"';
    return file;
}

static const char *shown(ew_task *t, const ew_dataset *d) {
    const ew_table *tables[] = {&d->nodes, &d->edges, &d->members};
    ew_buffer text = {0};
    assert_ok(ew_buffer_printf(t, &text, "%sdirected ", d->directed ? "" : "un"));
    for (size_t i = 0; i < EW_COUNT(tables); i++)
        if (tables[i]->rows) {
            assert_ok(ew_buffer_printf(t, &text, "| "));
            assert_ok(ew_write_csv(t, &(ew_report){ew_select_all(tables[i]), .verbatim = true}, sink_into(&text)));
        }
    ((char *)text.data)[text.size - 1] = '\0';
    for (char *end = text.data; (end = strchr(end, '\n'));)
        *end = ' ';
    return text.data;
}

static void samples_read_as_they_should(void **state) {
    ew_task *t = *state;
    for (const sample *s = samples; s < samples + EW_COUNT(samples); s++) {
        ew_buffer file = file_of(t, s->file);
        ew_dataset d;
        require(read_bytes(t, &file, 3, &(ew_builder){.options.format = s->format}, &d) == EW_OK, "%s: %s", s->file,
                t->error.detail);
        assert_string_equal(shown(t, &d), s->graph);
    }
}

static void faults_are_refused_by_name_and_line(void **state) {
    ew_task *t = *state;
    for (size_t i = 0; i < EW_COUNT(faults); i++) {
        ew_buffer file = file_of(t, faults[i].file);
        ew_status status = read_bytes(t, &file, 3, &(ew_builder){.options.format = faults[i].format}, &(ew_dataset){0});
        require(t->error.line == faults[i].line, "%s: line %d", faults[i].file, (int)t->error.line);
        assert_refused(status, faults[i].status, faults[i].part);
    }
}

static void what_is_overwritten_or_skipped_is_noted(void **state) {
    static const char *const cases[][2] = {
        {"*Vertices 2\n1 a\n1 b\n*Edges\n1 2\n", "'1' is listed twice"},
        {"{'nodes':['a','a'],'edges':[['a','b']]}", "'a' is listed twice"},
        {"[{'source':1,'target':2,'k':1,'k':2}]", "more than one value for 'k'"},
        {"*Vertices 1\n1 a ic Red ic Blue\n", "more than one value for 'ic'"},
        {"graph [ node [ id 1 ] node [ id 1 ] edge [ source 1 target 2 ] ]", "'1' is listed twice"},
        {GRAPHML("", "<node id='a'/><node id='a'/><edge source='a' target='b'/>"), "'a' is listed twice"},
        {GRAPHML("", "<node id='a'><data key='k'>1</data><data key='k'>2</data></node>"), "one value for 'k'"},
        {GRAPHML("", "<node id='a'><locator href='a.graphml'/></node>"), "<locator>"},
        {"<gexf><graph><node id='a'><attvalue for='k' value='1'/><attvalue for='k' value='2'/></node></graph></gexf>",
         "more than one value for 'k'"},
    };
    for (size_t i = 0; i < EW_COUNT(cases); i++) {
        ew_task own;
        ew_task_open(&own, &(ew_budget){SIZE_MAX}, NULL);
        ew_buffer file = file_of(&own, cases[i][0]);
        ew_status status = read_bytes(&own, &file, 3, &(ew_builder){0}, &(ew_dataset){0});
        bool noted = false;
        for (size_t note = 0; note < own.note_count; note++)
            noted |= strstr(own.notes[note], cases[i][1]) != NULL;
        ew_task_close(&own);
        require(status == EW_OK && noted, "%s", cases[i][0]);
    }
}

static void a_first_row_in_doubt_is_asked_about(void **state) {
    static const struct {
        const char *file, *format;
        size_t edges[2]; /* with it; without it */
    } cases[] = {{"[['Source','Target'],['a','b']]", NULL, {2, 1}},
                 {"0 1 2 3\n0 0 0 0\n0 0 0 0\n5 0 0 0\n", "matrix", {4, 1}}};
    ew_task *t = *state;
    ew_dataset d;
    for (size_t i = 0; i < EW_COUNT(cases); i++) {
        ew_buffer file = file_of(t, cases[i].file);
        ew_read_options options = {.format = cases[i].format};
        assert_refused(read_bytes(t, &file, 3, &(ew_builder){.options = options}, &d), EW_AMBIGUOUS_INPUT, "header=");
        for (options.header = EW_NO; options.header <= EW_YES; options.header++) {
            assert_ok(read_bytes(t, &file, 3, &(ew_builder){.options = options}, &d));
            assert_int_equal(d.edges.rows, cases[i].edges[options.header == EW_YES]);
        }
    }
}

static void options_that_cannot_hold_are_refused(void **state) {
    static const char *const listing[] = {"{'nodes':[1,2],'edges':[[1,2]]}", "*Vertices 2\n*Edges\n1 2\n"};
    ew_task *t = *state;
    for (size_t i = 0; i < EW_COUNT(listing); i++) {
        ew_buffer file = file_of(t, listing[i]);
        ew_builder builder = {.options = {.source_type = "user", .target_type = "item"}};
        assert_refused(read_bytes(t, &file, 3, &builder, &(ew_dataset){0}), EW_INVALID_INPUT, "lists its nodes");
    }
    ew_buffer rows = file_of(t, "[{'source':1,'target':2}]");
    assert_refused(read_bytes(t, &rows, 3, &(ew_builder){.options.member = "m"}, &(ew_dataset){0}), EW_INVALID_INPUT,
                   "no members");
}

/* Blanks push the edge, byte by byte, across the end of the parser's first block. */
static void not_finite_words_may_straddle_blocks(void **state) {
    ew_task *t = *state;
    ew_buffer file = {0};
    ew_dataset d;
    for (int length = (32 << 10) - 48; length < 32 << 10; length++) {
        file.size = 0;
        assert_ok(ew_buffer_printf(t, &file, "[%*s[1,2,{\"s\":\"\\\\\\\"NaN\\\\\",\"x\":-Infinity}]]", length, ""));
        assert_ok(read_bytes(t, &file, 1000, &(ew_builder){0}, &d));
        assert_string_equal(shown(t, &d), "undirected | node 1 2 | source,target,s,x 1,2,\"\\\"\"NaN\\\",");
    }
}

/* Whatever is done to a file, it is read or refused; the sanitizers watch the rest. A cut document is
 * always refused. */
static void damaged_samples_do_no_harm(void **state) {
    ew_task *t = *state;
    for (const sample *s = samples; s < samples + EW_COUNT(samples); s++)
        for (size_t at = 1; at < 2 * strlen(s->file); at += 3) {
            ew_scope scope = ew_scope_open(t);
            ew_buffer file = file_of(t, s->file);
            ew_builder builder = {.options.format = s->format};
            if (at % 2)
                ((char *)file.data)[at / 2] = "\"[]{}<>0 \n*"[at % 11];
            else
                file.size = at / 2;
            ew_status status = read_bytes(t, &file, 64, &builder, &(ew_dataset){0});
            assert_int_not_equal(status, EW_INTERNAL);
            if (at % 2 == 0 && *s->file == '<' && builder.used.format && strcmp(builder.used.format, "csv") != 0)
                assert_int_equal(status, EW_INVALID_INPUT);
            ew_scope_close(t, scope);
            ew_task_recover(t);
        }
}

/* Detection sees bytes that are not decoded yet. */
static void any_byte_at_the_head_is_read_or_refused(void **state) {
    static const char *const heads[] = {"", "a\n", "% ", "# ", "/", "{", "[", "<", "Creator ", "graph ", "\xff\xfe"};
    ew_task *t = *state;
    for (size_t i = 0; i < EW_COUNT(heads); i++)
        for (int byte = 0; byte < 256; byte += byte < ' ' ? 1 : 7) {
            ew_scope scope = ew_scope_open(t);
            ew_buffer file = {0};
            assert_ok(ew_buffer_printf(t, &file, "%s%c b\n%c", heads[i], byte, byte));
            ew_status status = read_bytes(t, &file, SIZE_MAX, &(ew_builder){0}, &(ew_dataset){0});
            assert_true(status == EW_INVALID_INPUT || (byte && (status == EW_OK || status == EW_AMBIGUOUS_INPUT)));
            ew_scope_close(t, scope);
            ew_task_recover(t);
        }
}

static void deep_nesting_is_refused(void **state) {
    static const char *const pieces[][2] = {{"[", "["}, {"<graphml>", "<a>"}, {"graph [", " a ["}};
    ew_task *t = *state;
    for (size_t i = 0; i < EW_COUNT(pieces); i++) {
        ew_buffer file = file_of(t, pieces[i][0]);
        for (int depth = 0; depth < 100000; depth++)
            assert_ok(ew_buffer_add(t, &file, pieces[i][1], strlen(pieces[i][1])));
        assert_refused(read_bytes(t, &file, SIZE_MAX, &(ew_builder){0}, &(ew_dataset){0}), EW_TOO_LARGE, "64 deep");
    }
}

static ew_buffer npy_of(ew_task *t, const char *header, const void *elements, size_t size) {
    ew_buffer file = {0};
    assert_ok(ew_buffer_printf(t, &file, "\x93NUMPY\1%c%c%c%s", 0, (int)strlen(header), 0, header));
    assert_ok(ew_buffer_add(t, &file, elements, size));
    return file;
}

static void assert_features(ew_task *t, ew_buffer file, ew_type type, ew_shape shape, const char *rows) {
    ew_builder builder = {EW_NODES};
    ew_printer p = {t};
    assert_ok(read_bytes(t, &file, 3, &builder, &(ew_dataset){0}));
    for (size_t row = 0; row < builder.matrix_rows; row++)
        ew_print_json_cell(&p, &builder.matrix, row);
    ew_print_char(&p, '\0');
    assert_string_equal(p.text.data, rows);
    assert_int_equal(builder.matrix.type, type);
    assert_int_equal(builder.matrix.shape, shape);
}

#define NPY(type, order, shape) "{'descr': '" type "', 'fortran_order': " order ", 'shape': " shape ", }\n"

static void matrices_become_features(void **state) {
    ew_task *t = *state;
    assert_features(t, file_of(t, MTX "coordinate real general\n3 2 4\n3 2 1\n1 2 .5\n3 1 4\n3 2 1\n"), EW_F32,
                    EW_SPARSE, "[0,0.5][0,0][4,2]");
    assert_non_null(strstr(t->notes[0], "added to it: 1."));
    assert_features(t, file_of(t, MTX "coordinate pattern symmetric\n2 2 1\n2 1\n"), EW_F32, EW_SPARSE, "[0,1][1,0]");
    assert_features(t, file_of(t, MTX "array real general\n2 2\n1\n2\n3\n0.1\n"), EW_F64, EW_FIXED, "[1,3][2,0.1]");
    assert_features(t, npy_of(t, NPY("<f4", "False", "(2, 2)"), (float[]){1, 2, 3, 0.1F}, 16), EW_F32, EW_FIXED,
                    "[1,2][3,0.1]");
    assert_features(t, npy_of(t, NPY("<f8", "True", "(2, 2)"), (double[]){1, 2, 3, 0.1}, 32), EW_F64, EW_FIXED,
                    "[1,3][2,0.1]");
    assert_features(t, npy_of(t, NPY(">i2", "False", "(2,)"), "\xff\xfe\x01\x00", 4), EW_F32, EW_FIXED, "[-2][256]");
    assert_features(t, npy_of(t, NPY("<f2", "False", "(1, 2)"), "\x00\x3c\x00\xb8", 4), EW_F32, EW_FIXED, "[1,-0.5]");
}

static void faulty_arrays_are_refused(void **state) {
    static const char *const headers[][2] = {{NPY("<f4", "False", "(3,)"), "ends early"},
                                             {NPY("<f4", "False", "(1,)"), "goes on"},
                                             {NPY("|O", "False", "(2,)"), "plain numbers"},
                                             {NPY("<f4", "False", "(2, 1, 1)"), "two axes"}};
    ew_task *t = *state;
    for (size_t i = 0; i < EW_COUNT(headers); i++) {
        ew_buffer file = npy_of(t, headers[i][0], "12345678", 8);
        assert_refused(read_bytes(t, &file, 3, &(ew_builder){EW_NODES}, &(ew_dataset){0}), EW_INVALID_INPUT,
                       headers[i][1]);
    }
}

/* The long array is tried on its first megabyte. */
static void the_suggestion_for_an_oblong_array_is_tried(void **state) {
    static const struct {
        const char *header;
        size_t count;
    } arrays[] = {{NPY("<f8", "False", "(2, 3)"), 6}, {NPY("<f8", "False", "(300, 500)"), 150000}};
    ew_task *t = *state;
    ew_dataset d;
    for (size_t i = 0; i < EW_COUNT(arrays); i++) {
        double *cells = must_alloc(t, arrays[i].count, sizeof *cells);
        cells[1] = 1;
        ew_buffer file = npy_of(t, arrays[i].header, cells, arrays[i].count * sizeof *cells);
        for (int named = 0; named < 2; named++) {
            ew_builder builder = {.options.target_type = named ? "item" : NULL};
            assert_int_equal(read_bytes(t, &file, SIZE_MAX, &builder, &d), EW_AMBIGUOUS_INPUT);
            assert_int_equal(t->error.suggestion_count, 1);
            assert_int_equal(t->error.suggestions[0].count, 2 - named);
            ew_task_recover(t);
        }
        assert_ok(read_bytes(t, &file, SIZE_MAX, &(ew_builder){.options.source_type = "left"}, &d));
        assert_int_equal(d.edges.rows, 1);
        cells[5] = NAN;
        file = npy_of(t, arrays[i].header, cells, arrays[i].count * sizeof *cells);
        assert_refused(read_bytes(t, &file, SIZE_MAX, &(ew_builder){0}, &d), EW_INVALID_INPUT, "not a finite number");
    }
}

/* Names and contents by turns, and then NULL. */
static ew_buffer zip_of(ew_task *t, const char *const *files) {
    enum { ROOM = 16 << 10 };
    ew_buffer zip = {must_alloc(t, ROOM, 1)};
    struct archive *archive = archive_write_new();
    struct archive_entry *entry = archive_entry_new();
    archive_write_set_format_zip(archive);
    archive_write_open_memory(archive, zip.data, ROOM, &zip.size);
    for (; *files; files += 2) {
        archive_entry_set_pathname(entry, files[0]);
        archive_entry_set_mode(entry, AE_IFREG);
        archive_write_header(archive, entry);
        archive_write_data(archive, files[1], strlen(files[1]));
    }
    archive_entry_free(entry);
    assert_int_equal(archive_write_free(archive), ARCHIVE_OK);
    return zip;
}

static ew_buffer collection_of(ew_task *t, const char *pairs, const char *graphs) {
    return zip_of(t, (const char *[]){"M/README.txt", "words", "M/M_node_attributes.txt", "1, .5\r\n2,0\r\n3,0\r\n",
                                      "M/M_edge_labels.txt", "7\n7\n", "M/M_A.txt", pairs, "M/M_graph_labels.txt",
                                      "-1\n1\n", "M/M_node_labels.txt", "4\n5\n6", "M/M_graph_indicator.txt", graphs,
                                      NULL});
}

static void tu_files_are_tied_together(void **state) {
    ew_task *t = *state;
    ew_dataset d;
    ew_buffer zip = collection_of(t, "2, 1\n1, 2\n", "1\n1\n2\n");
    assert_ok(read_bytes(t, &zip, 7, &(ew_builder){0}, &d));
    assert_string_equal(shown(t, &d),
                        "undirected | node,member,features_0,features_1,label 1,1,1,0.5,4 2,1,2,0,5 3,2,3,0,6 | "
                        "source,target,label 2,1,7 | member,label 1,-1 2,1");
    zip = collection_of(t, "2, 3\n3, 2\n", "1\n1\n2\n");
    assert_refused(read_bytes(t, &zip, 7, &(ew_builder){0}, &d), EW_INVALID_INPUT, "not nodes of one graph");
    zip = collection_of(t, "2, 1\n1, 2\n", "1\n1\n2\n2\n");
    assert_refused(read_bytes(t, &zip, 7, &(ew_builder){0}, &d), EW_INVALID_INPUT, "has 3 lines");
}

static void products_of_subgraphs_are_bounded(void **state) {
    ew_task *t = *state;
    ew_buffer file = file_of(t, "graph { subgraph s {");
    for (int i = 0; i < 4000; i++)
        assert_ok(ew_buffer_printf(t, &file, " %d", i));
    assert_ok(ew_buffer_printf(t, &file, "} -- subgraph s {} }"));
    assert_refused(read_bytes(t, &file, 999, &(ew_builder){0}, &(ew_dataset){0}), EW_TOO_LARGE, "multiply");
}

/* Workbooks. A sheet is given as its name and its rows; the parts that cells refer to come last in the zip. */
#define ROW(cells) "<row>" cells "</row>"
#define TEXT(text) "<c t='inlineStr'><is><t>" text "</t></is></c>"
#define CELL(attributes, value) "<c " attributes "><v>" value "</v></c>"
#define ENDS CELL("t='s'", "0") CELL("t='s'", "1")
#define EDGE_ROWS ROW(ENDS) ROW(TEXT("a") TEXT("b"))
#define ONE_VALUE(cell) ROW(ENDS TEXT("x")) ROW(TEXT("a") TEXT("b") cell)
#define NODE_ROWS ROW(TEXT("Id") TEXT("age")) ROW(TEXT("b") CELL("", "30")) ROW(TEXT("z") CELL("", "4.5"))

static ew_buffer workbook_of(ew_task *t, const char *settings, const char *one, const char *rows, const char *other,
                             const char *other_rows) {
    static const char *const sheet = "<x:worksheet><x:sheetData>%s</x:sheetData></x:worksheet>";
    static const char *const links = "<Relationships><Relationship Id='a' Type='/worksheet' Target='worksheets/2.xml'/>"
                                     "<Relationship Id='b' Type='/worksheet' Target='/xl/worksheets/1.xml'/>"
                                     "</Relationships>";
    static const char *const strings = "<sst><si><t>source</t></si><si><r><t>tar</t></r><r><t>get</t></r>"
                                       "<rPh><t>sound</t></rPh></si></sst>";
    static const char *const styles =
        "<styleSheet><numFmts><numFmt numFmtId='164' formatCode='d/m/yy\\ h:mm'/>"
        "<numFmt numFmtId='165' formatCode='[Red]0.0\\ &quot;days&quot;'/><numFmt numFmtId='166' formatCode='000'/>"
        "</numFmts><cellStyleXfs><xf numFmtId='14'/></cellStyleXfs><cellXfs><xf/><xf numFmtId='14'/>"
        "<xf numFmtId='164'/><xf numFmtId='165'/><xf numFmtId='166'/><xf numFmtId='46'/></cellXfs></styleSheet>";
    const char *book =
        ew_format(t, "<workbook>%s<sheets><sheet name='%s' r:id='a'/><sheet name='%s' r:id='b'/></sheets></workbook>",
                  settings, one, other);
    return zip_of(t, (const char *[]){"xl/worksheets/1.xml", ew_format(t, sheet, other_rows), "xl/worksheets/2.xml",
                                      ew_format(t, sheet, rows), "xl/workbook.xml", book, "xl/_rels/workbook.xml.rels",
                                      links, "xl/sharedStrings.xml", strings, "xl/styles.xml", styles, NULL});
}

static const char *shown_workbook(ew_task *t, ew_buffer zip, ew_builder builder) {
    ew_dataset d;
    require(read_bytes(t, &zip, 61, &builder, &d) == EW_OK, "%s", t->error.detail);
    assert_string_equal(builder.used.format, "xlsx");
    return shown(t, &d);
}

static void cells_of_workbooks_keep_their_meaning(void **state) {
    static const char *const cases[][3] = {
        {ONE_VALUE(CELL("", "0.10000000000000001")), "0.1", ""},
        {ONE_VALUE(CELL("t='b'", "0")), "false", ""},
        {ONE_VALUE(CELL("s='1'", "44280")), "2021-03-25T00:00:00Z", ""},
        {ONE_VALUE(CELL("s='1'", "1")), "1900-01-01T00:00:00Z", ""},
        {ONE_VALUE(CELL("s='2'", "42818.354166666664")), "2021-03-25T08:30:00Z", "<workbookPr date1904='1'/>"},
        {ONE_VALUE(CELL("s='3'", "2.5")), "2.5", ""},
        {ONE_VALUE(CELL("s='4'", "7")), "007", ""},
        {ONE_VALUE(CELL("s='5'", "1.5")), "36:00:00", ""},
        {ONE_VALUE("<c><f>1+2</f><v>3</v></c>"), "3", "<calcPr fullCalcOnLoad='1'/>"},
        {ONE_VALUE(TEXT(" \"p\",_x0041__x005F_x0041_ ")), "\"\"\"p\"\",A_x0041_\"", ""},
    };
    ew_task *t = *state;
    for (size_t i = 0; i < EW_COUNT(cases); i++)
        assert_string_equal(shown_workbook(t, workbook_of(t, cases[i][2], "A", cases[i][0], "B", ""), (ew_builder){0}),
                            ew_format(t, "undirected | node a b | source,target,x a,b,%s", cases[i][1]));
}

static void a_sheet_reads_like_its_clean_table(void **state) {
    ew_task *t = *state;
    const char *rows = ROW("<c r='B1' t='str'><v>Calls, 2021</v></c>") "<row r='3'><c r='B3' t='s'><v>0</v></c>" CELL(
        "r='D3' t='s'", "1")
        TEXT("n") "</row>" ROW(CELL("r='B4'", "7.0") CELL("r='D4'", "1.2E+11")
                                   CELL("t='e'", "#N/A")) "<row r='9'>" CELL("r='B9'", "7") "<c s='1'/>" TEXT("8")
            CELL("", "2") "</row>";
    assert_string_equal(shown_workbook(t, workbook_of(t, "", "A", rows, "B", ""), (ew_builder){0}),
                        "undirected | node 7 120000000000 8 | source,target,n 7,120000000000, 7,8,2");
}

#define MERGED(range) "</x:sheetData><mergeCells><mergeCell ref='" range "'/></mergeCells><x:sheetData>"

static void rows_share_a_merged_cell(void **state) {
    ew_task *t = *state;
    const char *rows =
        EDGE_ROWS ROW("<c/>" TEXT("c")) ROW("") ROW("<c/>" TEXT("d")) ROW(TEXT("e") TEXT("f")) MERGED("A2:A5");
    assert_string_equal(shown_workbook(t, workbook_of(t, "", "A", rows, "B", ""), (ew_builder){0}),
                        "undirected | node a b c d e f | source,target a,b a,c a,d e,f");
}

static void sheets_are_chosen_by_name_or_header(void **state) {
    ew_task *t = *state;
    ew_buffer zip = workbook_of(t, "", "People", NODE_ROWS, "Calls", EDGE_ROWS);
    assert_string_equal(shown_workbook(t, zip, (ew_builder){0}),
                        "undirected | node,age a, b,30 z,4.5 | source,target a,b");
    assert_string_equal(shown_workbook(t, zip, (ew_builder){EW_NODES}), "undirected | node,age b,30 z,4.5");
    assert_string_equal(shown_workbook(t, zip, (ew_builder){.options.sheet = "calls"}),
                        "undirected | node a b | source,target a,b");
    assert_refused(read_bytes(t, &zip, 61, &(ew_builder){.options.sheet = "3"}, &(ew_dataset){0}), EW_INVALID_PARAMETER,
                   "'People', 'Calls'");
    zip = workbook_of(t, "", "May", EDGE_ROWS, "June", EDGE_ROWS);
    ew_status status = read_bytes(t, &zip, 61, &(ew_builder){0}, &(ew_dataset){0});
    assert_string_equal(t->error.suggestions[1].settings->value, "June");
    assert_refused(status, EW_AMBIGUOUS_INPUT, "sheet=");
    zip = workbook_of(t, "", "Edges", EDGE_ROWS, "Nodes", NODE_ROWS ROW("<c/>" CELL("", "1")));
    assert_refused(read_bytes(t, &zip, 61, &(ew_builder){0}, &(ew_dataset){0}), EW_INVALID_INPUT, "of nodes, 'Nodes'");
}

static void faulty_workbooks_are_refused(void **state) {
    static const char *const cases[][2] = {
        {ONE_VALUE(CELL("t='s'", "2")), "C2 of the sheet 'A' refers to a text"},
        {ONE_VALUE(CELL("s='6'", "2")), "style"},
        {ONE_VALUE(CELL("", "two")), "should hold a number"},
        {ONE_VALUE("<c><f>1+2</f><v/></c>"), "not been computed"},
        {ONE_VALUE("<c><f>1+2</f><v>0</v></c>"), "not been computed"},
        {ONE_VALUE(CELL("r='A2'", "2")), "out of order"},
        {ONE_VALUE(CELL("r='ZZZZZZZZ2'", "2")), "beyond the last"},
        {EDGE_ROWS "<row r='4000000000'/>", "beyond the last"},
        {EDGE_ROWS "<row>", "XML cannot be read"},
        {EDGE_ROWS ROW("<c/>" TEXT("c")) MERGED("A2:A3") MERGED("A2:A4"), "overlap"},
        {EDGE_ROWS MERGED("A2:"), "no proper range"},
        {"", "no cells"},
    };
    ew_task *t = *state;
    ew_dataset d;
    for (size_t i = 0; i < EW_COUNT(cases); i++) {
        ew_buffer zip = workbook_of(t, "<calcPr fullCalcOnLoad='1'/>", "A", cases[i][0], "B", "");
        assert_refused(read_bytes(t, &zip, 61, &(ew_builder){0}, &d), EW_INVALID_INPUT, cases[i][1]);
    }
    ew_buffer zip = workbook_of(t, "", "A", EDGE_ROWS, "B", "");
    for (zip.size = (size_t)((char *)memmem(zip.data, zip.size, "PK\5\6", 4) - (char *)zip.data); zip.size > 50;
         zip.size -= 47)
        assert_refused(read_bytes(t, &zip, 61, &(ew_builder){0}, &d), EW_INVALID_INPUT, "cut short");
    zip = zip_of(t, (const char *[]){"mimetype", "application/vnd.oasis.opendocument.spreadsheet", NULL});
    assert_refused(read_bytes(t, &zip, 7, &(ew_builder){0}, &d), EW_INVALID_INPUT, ".ods");
}

typedef struct {
    ew_buffer file;
    ew_builder builder;
} reading;

static ew_status hand_out(ew_task *t, void *unread, void *bytes, size_t room, size_t *got) {
    ew_buffer *file = unread;
    memcpy(bytes, file->data, *got = EW_MIN(room, file->size));
    *file = (ew_buffer){(char *)file->data + *got, file->size - *got};
    return EW_OK;
}

static ew_status read_again(ew_task *t, const void *context) {
    reading r = *(const reading *)context;
    EW_TRY(ew_read_file(t, (ew_source){hand_out, &r.file}, SIZE_MAX, &r.builder, &(ew_dataset){0}));
    return ew_check(t);
}

static void readers_survive_faults(void **state) {
    ew_task *t = *state;
    for (const sample *s = samples; s < samples + EW_COUNT(samples); s++)
        sweep_faults(read_again, &(reading){file_of(t, s->file), {.options.format = s->format}});
    sweep_faults(read_again, &(reading){workbook_of(t, "", "People", NODE_ROWS, "Calls", EDGE_ROWS)});
    sweep_faults(read_again, &(reading){collection_of(t, "2, 1\n1, 2\n", "1\n1\n2\n")});
    sweep_faults(read_again, &(reading){npy_of(t, NPY("<f8", "True", "(1,)"), &(double){1}, 8), {EW_NODES}});
    sweep_faults(read_again, &(reading){file_of(t, MTX "coordinate real general\n1 1 1\n1 1 1\n"), {EW_NODES}});
}

UNIT_TESTS(UNIT_TEST(samples_read_as_they_should), UNIT_TEST(faults_are_refused_by_name_and_line),
           UNIT_TEST(damaged_samples_do_no_harm), UNIT_TEST(any_byte_at_the_head_is_read_or_refused),
           UNIT_TEST(deep_nesting_is_refused), UNIT_TEST(matrices_become_features),
           UNIT_TEST(faulty_arrays_are_refused), UNIT_TEST(the_suggestion_for_an_oblong_array_is_tried),
           UNIT_TEST(tu_files_are_tied_together), UNIT_TEST(options_that_cannot_hold_are_refused),
           UNIT_TEST(not_finite_words_may_straddle_blocks), UNIT_TEST(what_is_overwritten_or_skipped_is_noted),
           UNIT_TEST(a_first_row_in_doubt_is_asked_about), UNIT_TEST(products_of_subgraphs_are_bounded),
           UNIT_TEST(cells_of_workbooks_keep_their_meaning), UNIT_TEST(a_sheet_reads_like_its_clean_table),
           UNIT_TEST(sheets_are_chosen_by_name_or_header), UNIT_TEST(faulty_workbooks_are_refused),
           UNIT_TEST(rows_share_a_merged_cell), UNIT_TEST(readers_survive_faults))
